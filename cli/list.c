#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/print.h"
#include "emu/machine/load.h"
#include "emu/machine/machine.h"
#include "emu/profile/search_path.h"

static const char *kind_of(const char *name)
{
	if (startswith(name, "quirks/"))
		return "quirk";
	if (startswith(name, "workloads/"))
		return "workload";
	return "machine";
}

static int run_list(struct arguments *arguments)
{
	static const char *const subdirectories[] = { "", "quirks", "workloads" };
	AUTO_JSON struct json_object *all = json_object_new_array();
	const bool as_json = option_given(arguments, "json");
	struct profile_request request = arguments->request;
	struct strings names = { 0 };
	int width = 0;

	for (size_t i = 0; i < ARRAY_SIZE(subdirectories); i++) {
		struct strings found = { 0 };

		profile_list(request.bundled, subdirectories[i], &arguments->arena, &found);
		VEC_EACH(name, &found)
			ARENA_PUSH(&arguments->arena, &names, *name);
	}
	VEC_EACH(name, &names)
		width = MAX(width, (int)strlen(*name));
	VEC_EACH(name, &names) {
		AUTO_MACHINE struct machine *machine = NULL;
		struct json_object *row = json_object_new_object();
		struct error err;

		request.name = *name;
		request.by_name_only = true;
		if (machine_load(&request, &machine, &err) < 0)
			notice("warning: %s", err.text);
		json_set_text(row, "name", *name);
		json_set_text(row, "kind", kind_of(*name));
		json_set_text(row, "description", machine ? machine->description : "");
		json_set_text(row, "source", machine ? machine->source : "");
		json_object_array_add(all, row);
		if (!as_json)
			print("%-*s  %s\n", width, *name, machine ? machine->description : "");
	}
	if (as_json)
		print_json(all);
	return 0;
}

const struct command list_command = {
	.name = "list",
	.usage = "[--json]",
	.summary = "List the machines, quirks and workloads, bundled or in $PMUFS_PATH",
	.example = "pmufs list",
	.options = (const struct command_option[]){ OPTION_JSON, { 0 } },
	.run = run_list,
};
