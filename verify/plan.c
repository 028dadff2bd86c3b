#include "verify/plan.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/load.h"
#include "cli/print.h"
#include "emu/machine/load.h"
#include "emu/profile/search_path.h"
#include "fs/render/render.h"
#include "verify/generate.h"
#include "verify/pattern.h"

enum {
	MOST_GENERATED = 1000000
};

void suite_free(struct suite *suite)
{
	machine_free(suite->machine);
	tree_release(&suite->tree);
	buf_free(&suite->profile);
	arena_free(&suite->arena);
}

int suite_load_text(struct suite *suite, const struct arguments *arguments, const char *name,
		    struct error *err)
{
	struct profile_request request = arguments->request;

	request.name = name;
	request.text = buf_text(&suite->profile);
	return machine_load(&request, &suite->machine, err)
		       ?: tree_render(suite->machine, &suite->tree, err);
}

char *case_name(const struct suite *suite, const struct test_case *test)
{
	return xasprintf("%s %s", suite->machine->name, test->event);
}

/* Gives the number of fields and events that have no cases. */
static size_t choose_cases(struct suite *suite, const struct arguments *arguments)
{
	const struct strings *filters = option_values(arguments, "filter");
	struct cases all = { 0 };
	const size_t left_out = cases_list(suite->machine, &suite->arena, &all);

	VEC_EACH(test, &all) {
		AUTO_FREE char *name = case_name(suite, test);
		bool wanted = !filters->n;

		VEC_EACH(filter, filters)
			wanted = wanted || pattern_occurs(*filter, name);
		if (wanted)
			ARENA_PUSH(&suite->arena, &suite->cases, *test);
	}
	return left_out;
}

static int add_named(struct plan *plan, const char *name, bool is_listed, struct error *err)
{
	struct arguments arguments = *plan->arguments;
	struct suite *suite = VEC_PUSH(&plan->named, (struct suite){ 0 });

	arguments.request.by_name_only = is_listed;

	const int r = load_profile(&arguments, name, &suite->machine, &suite->tree, err);

	/* No kernel has another layout, so only those who name such a machine are held to it. */
	if (r < 0 || (is_listed && suite->machine->layout != LAYOUT_STANDARD))
		return r;

	const size_t left_out = choose_cases(suite, &arguments);

	if (left_out)
		notice("warning: %s: no cases for %zu of its fields and events, which are malformed or can't be named in an event string",
		       name, left_out);
	return 0;
}

static int count_cases(void *data, const struct suite *suite, struct error *err)
{
	(void)err;
	*(size_t *)data += suite->cases.n;
	return 0;
}

int plan_make(const struct arguments *arguments, struct plan *ret, struct error *err)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings listed = { 0 };
	int r = option_number(arguments, "generate", 1, MOST_GENERATED, &ret->generated, err);

	ret->arguments = arguments;
	ret->first_seed = 1;
	r = r ?: option_number(arguments, "seed", 0, UINT64_MAX, &ret->first_seed, err);
	if (option_given(arguments, "all"))
		profile_list(arguments->request.bundled, "", &arena, &listed);
	VEC_EACH(name, &listed)
		r = r ?: add_named(ret, *name, true, err);
	VEC_EACH(name, &arguments->operands)
		r = r ?: add_named(ret, *name, false, err);
	r = r ?: plan_each(ret, count_cases, &ret->total, err);
	if (r < 0 || ret->total)
		return r;
	return error_set(err, -ENOENT, "there are no cases: %s",
			 option_given(arguments, "filter")
				 ? "none matches --filter; --cases without it lists them"
				 : "no PMU has a format field or an event");
}

void plan_free(struct plan *plan)
{
	VEC_EACH(suite, &plan->named)
		suite_free(suite);
	free(plan->named.at);
}

int plan_each(const struct plan *plan, suite_fn visit, void *data, struct error *err)
{
	int r = 0;

	VEC_EACH(suite, &plan->named)
		if (r == 0 && suite->cases.n)
			r = visit(data, suite, err);
	for (uint64_t i = 0; r == 0 && i < plan->generated; i++) {
		AUTO_SUITE struct suite suite = { .seed = plan->first_seed + i };
		AUTO_FREE char *name = xasprintf("seed-%" PRIu64, suite.seed);

		generate_profile(suite.seed, &suite.profile);
		r = suite_load_text(&suite, plan->arguments, name, err);
		if (r == 0)
			choose_cases(&suite, plan->arguments);
		if (suite.cases.n)
			r = visit(data, &suite, err);
	}
	return r;
}
