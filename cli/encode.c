#include "emu/event/encode.h"

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/print.h"
#include "emu/event/attr_json.h"
#include "inspect/event_json.h"

static struct json_object *encoding_json(const struct machine *machine, const char *event,
					 const struct encoding *encoding)
{
	struct json_object *object = json_object_new_object();
	const struct pmu *pmu = NULL;

	if (encoding->pmu)
		pmu = machine_find_pmu(machine, encoding->pmu->name);
	json_set_text(object, "event", event);
	json_set_text(object, "pmu", encoding->pmu ? encoding->pmu->name : NULL);
	attr_to_json(&encoding->attr, object);
	event_counting_to_json(machine, pmu, encoding->event, object);
	return object;
}

static int run_encode(struct arguments *arguments)
{
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_JSON struct json_object *all = json_object_new_array();
	AUTO_BUF struct buf lines = { 0 };
	struct error err;

	if (load_profile_to_encode(arguments, arguments->operands.at[0], &machine, &err) < 0)
		return fail(&err);
	for (size_t i = 1; i < arguments->operands.n; i++) {
		AUTO_VEC struct encodings encodings = { 0 };

		if (encode(&machine->sources, arguments->operands.at[i], &encodings, &err) < 0)
			return fail(&err);
		VEC_EACH(encoding, &encodings) {
			json_object_array_add(
				all, encoding_json(machine, arguments->operands.at[i], encoding));
			encoding_print(encoding, &lines);
			buf_putc(&lines, '\n');
		}
	}
	if (option_given(arguments, "json"))
		print_json(all);
	else
		print("%s", buf_text(&lines));
	return 0;
}

const struct command encode_command = {
	.name = "encode",
	.usage = "PROFILE EVENT... [--json]",
	.summary = "Turn event strings into attrs, as perf would",
	.example = "pmufs encode skylake-sp cpu/mem-loads/u uncore_imc/cas_count_read/",
	.options = (const struct command_option[]){ OPTION_JSON, { 0 } },
	.min_operands = 2,
	.max_operands = -1,
	.takes_profile = true,
	.run = run_encode,
};
