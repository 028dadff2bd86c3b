#include "tests/fuzz/fuzz.h"
#include "emu/machine/load.h"

#include <stdio.h>

const struct fuzz_target fuzz_targets[] = {
	{ .name = "profile", .run = fuzz_profile },
	{ .name = "format", .run = fuzz_format },
	{ .name = "event", .run = fuzz_event },
	{ .name = "event-list", .run = fuzz_event_list },
	{ .name = "attr", .run = fuzz_attr },
	{ .name = "paste", .run = fuzz_paste, .is_worth_running = fuzz_paste_is_worth_running },
	{ 0 },
};

void fuzz_fail(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: broken: %s\n", file, line, condition);
	abort();
}

char *fuzz_source_path(const char *path)
{
	const char *source = getenv("PMUFS_SOURCE");

	if (!source)
		source = ".";
	return xasprintf("%s/%s", source, path);
}

const struct machine *fuzz_machine(void)
{
	static struct machine *machine;

	if (!machine) {
		AUTO_FREE char *path = fuzz_source_path("tests/data/version-1.ini");
		struct error err;

		if (machine_load(&(struct profile_request){ .name = path }, &machine, &err) < 0)
			fuzz_fail(__FILE__, __LINE__, err.text);
	}
	return machine;
}
