#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/print.h"
#include "emu/machine/load.h"
#include "emu/machine/machine.h"
#include "emu/profile/search_path.h"

static int run_list(struct arguments *arguments)
{
	AUTO_JSON struct json_object *all = json_object_new_array();
	const bool as_json = option_given(arguments, "json");
	struct profile_request request = arguments->request;
	struct strings names = { 0 };
	struct strings quirks = { 0 };
	int width = 0;

	profile_list(request.bundled, "", &arguments->arena, &names);
	profile_list(request.bundled, "quirks", &arguments->arena, &quirks);
	VEC_EACH(quirk, &quirks)
		ARENA_PUSH(&arguments->arena, &names, *quirk);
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
		json_set_text(row, "kind", startswith(*name, "quirks/") ? "quirk" : "machine");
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
	.summary = "List the bundled machines and quirks, and those in $PMUFS_PATH",
	.example = "pmufs list",
	.options = (const struct command_option[]){ OPTION_JSON, { 0 } },
	.run = run_list,
};
