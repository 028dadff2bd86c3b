#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/load.h"
#include "cli/print.h"
#include "emu/machine/load.h"
#include "fs/render/render.h"

/* A build has them beside the program, and an installation may have been moved as a whole. */
const char *bundled_profiles(void)
{
	static const char *const places[] = { "profiles", "../share/pmufs/profiles" };
	static char found[PATH_MAX];
	char program[PATH_MAX] = { 0 };
	const char *directory = NULL;

	if (readlink("/proc/self/exe", program, sizeof(program) - 1) > 0)
		directory = dirname(program);

	for (size_t i = 0; directory && i < ARRAY_SIZE(places); i++) {
		AUTO_FREE char *place = xasprintf("%s/%s", directory, places[i]);
		AUTO_FREE char *drivers = xasprintf("%s/drivers", place);

		if (access(drivers, F_OK) == 0 && realpath(place, found))
			return found;
	}
	return PROFILE_DIR;
}

static struct profile_request request_for(const struct arguments *arguments, const char *name)
{
	struct profile_request request = arguments->request;

	request.name = name;
	return request;
}

static void print_warnings(const struct machine *machine)
{
	VEC_EACH(warning, &machine->warnings)
		notice("warning: %s", *warning);
}

int load_profile_to_encode(const struct arguments *arguments, const char *name,
			   struct machine **machine, struct error *err)
{
	struct profile_request request = request_for(arguments, name);

	request.only_encodes = true;

	const int r = machine_load(&request, machine, err);

	if (r == 0)
		print_warnings(*machine);
	return r;
}

static int load_and_render(const struct arguments *arguments, const char *name,
			   int (*render)(const struct machine *, struct tree **, struct error *),
			   struct machine **machine, struct tree **tree, struct error *err)
{
	AUTO_MACHINE struct machine *loaded = NULL;
	AUTO_TREE struct tree *rendered = NULL;
	const struct profile_request request = request_for(arguments, name);
	int r = machine_load(&request, &loaded, err);

	if (r < 0)
		return r;
	r = render(loaded, &rendered, err);
	if (r < 0)
		return r;
	print_warnings(loaded);
	*machine = TAKE(loaded);
	if (tree)
		*tree = TAKE(rendered);
	return 0;
}

int load_profile(const struct arguments *arguments, const char *name, struct machine **machine,
		 struct tree **tree, struct error *err)
{
	return load_and_render(arguments, name, tree_render, machine, tree, err);
}

int load_profile_to_serve(const struct arguments *arguments, const char *name,
			  struct machine **machine, struct tree **tree, struct error *err)
{
	return load_and_render(arguments, name, tree_render_lazily, machine, tree, err);
}
