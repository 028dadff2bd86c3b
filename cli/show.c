#include "cli/show.h"

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/print.h"
#include "emu/event/source.h"

/* By its name; or the first that perf would take for @name, if all those are identical. */
static int find_pmu(const struct machine *machine, const char *name, const struct pmu **ret,
		    struct error *err)
{
	struct suggestion suggestion = { .word = name };

	*ret = machine_find_pmu(machine, name);
	if (*ret)
		return 0;
	VEC_EACH(pmu, &machine->pmus) {
		suggestion_offer(&suggestion, pmu->name);
		if (!streq(pmu->def->section, name) && !pmu_name_matches(pmu->name, name))
			continue;
		if (*ret && (*ret)->def != pmu->def)
			return error_set(err, -EINVAL,
					 "'%.80s' fits both %.80s and %.80s; name one", name,
					 (*ret)->name, pmu->name);
		if (!*ret)
			*ret = pmu;
	}
	if (*ret)
		return 0;
	error_write(err, (struct where){ 0 }, "the machine has no PMU '%.80s'", name);
	if (!error_suggest(err, &suggestion))
		error_append(err, "; leave the name out to see them all");
	return -ENOENT;
}

static int run_show(struct arguments *arguments)
{
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_JSON struct json_object *json = NULL;
	const struct strings *operands = &arguments->operands;
	const struct pmu *pmu = NULL;
	struct error err;

	if (load_profile(arguments, operands->at[0], &machine, NULL, &err) < 0 ||
	    (operands->n > 1 && find_pmu(machine, operands->at[1], &pmu, &err) < 0))
		return fail(&err);
	if (option_given(arguments, "json")) {
		json = pmu ? pmu_to_json(machine, pmu, true) : machine_to_json(machine);
		print_json(json);
	} else if (pmu) {
		show_pmu(machine, pmu);
	} else {
		show_machine(machine);
	}
	return 0;
}

const struct command show_command = {
	.name = "show",
	.usage = "PROFILE [PMU] [--json]",
	.summary = "Draw a machine, or one PMU's fields with its events and rules",
	.example = "pmufs show zen4 cpu",
	.options = (const struct command_option[]){ OPTION_JSON, { 0 } },
	.min_operands = 1,
	.max_operands = 2,
	.takes_profile = true,
	.run = run_show,
};
