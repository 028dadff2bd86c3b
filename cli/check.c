#include "inspect/check.h"

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/print.h"

static void print_finding(const struct finding *finding)
{
	print("%s", finding->where.file);
	if (finding->where.line)
		print(":%u", finding->where.line);
	print(": %s", finding->pmu);
	if (finding->path)
		print("/%s", finding->path);
	print(": %s\n", finding->message);
}

static struct json_object *finding_to_json(const char *profile, const struct finding *finding)
{
	struct json_object *object = json_object_new_object();

	json_set_text(object, "profile", profile);
	json_set_text(object, "file", finding->where.file);
	json_set_int(object, "line", finding->where.line);
	json_set_text(object, "kind", finding->kind);
	json_set_text(object, "pmu", finding->pmu);
	json_set_text(object, "path", finding->path);
	json_set_text(object, "message", finding->message);
	return object;
}

/* Prints the findings, or adds them to @json if that is not NULL. Gives the exit status. */
static int check_profile(const struct arguments *arguments, const char *name,
			 struct json_object *json)
{
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_ARENA struct arena arena = { 0 };
	struct findings findings = { 0 };
	struct error err;

	if (load_profile(arguments, name, &machine, NULL, &err) < 0)
		return fail(&err);
	machine_check(machine, &arena, &findings);
	VEC_EACH(finding, &findings)
		if (json)
			json_object_array_add(json, finding_to_json(name, finding));
		else
			print_finding(finding);
	return findings.n ? EXIT_FINDING : 0;
}

static int run_check(struct arguments *arguments)
{
	AUTO_JSON struct json_object *json =
		option_given(arguments, "json") ? json_object_new_array() : NULL;
	int worst = 0;

	VEC_EACH(name, &arguments->operands) {
		const int status = check_profile(arguments, *name, json);

		worst = MAX(worst, status);
	}
	/* After a profile that did not load, an empty list would say that all is well. */
	if (json && worst != EXIT_USAGE)
		print_json(json);
	return worst;
}

const struct command check_command = {
	.name = "check",
	.usage = "PROFILE... [--json]",
	.summary = "Report what no real kernel would show",
	.example = "pmufs check skylake-sp --with quirks/reversed-range",
	.options = (const struct command_option[]){ OPTION_JSON, { 0 } },
	.min_operands = 1,
	.max_operands = -1,
	.takes_profile = true,
	.run = run_check,
};
