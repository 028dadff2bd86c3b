#include "verify/suite.h"

#include "emu/machine/load.h"
#include "fs/render/render.h"

int suite_load(struct suite *suite, const struct profile_request *request, struct error *err)
{
	const int r = machine_load(request, &suite->machine, err);

	if (r < 0)
		return r;
	return tree_render(suite->machine, &suite->tree, err);
}

void suite_free(struct suite *suite)
{
	machine_free(suite->machine);
	tree_release(&suite->tree);
	arena_free(&suite->arena);
}

char *case_name(const struct suite *suite, const struct test_case *test)
{
	if (test->kind == CASE_CPUMASK)
		return xasprintf("%s %s on each CPU", suite->machine->name, test->event);
	return xasprintf("%s %s", suite->machine->name, test->event);
}
