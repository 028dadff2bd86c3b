#include "verify/plan.h"

#include <inttypes.h>

#include "emu/profile/search_path.h"
#include "verify/case_list.h"
#include "verify/generate.h"
#include "verify/pattern.h"
#include "verify/traits.h"

static bool passes_filters(const struct strings *filters, const char *name)
{
	VEC_EACH(filter, filters)
		if (pattern_occurs(*filter, name))
			return true;
	return filters->n == 0;
}

/* Gives the number of fields and events that have no cases. */
static size_t choose_cases(const struct plan_request *request, struct suite *suite)
{
	struct cases all = { 0 };
	const size_t left_out = cases_list(suite->machine, request->kinds, &suite->arena, &all);

	VEC_EACH(test, &all) {
		AUTO_FREE char *name = case_name(suite, test);

		if (passes_filters(&request->filters, name))
			ARENA_PUSH(&suite->arena, &suite->cases, *test);
	}
	return left_out;
}

/* An event as a directory or as a bare number was once proposed, but no kernel has had either. */
static bool has_layout_of_no_kernel(const struct machine *machine)
{
	VEC_EACH(def, &machine->defs)
		if (traits_of_files(*def) & BIT(TRAIT_BARE_NUMBER))
			return true;
	return machine->layout != LAYOUT_STANDARD;
}

static void warn(struct plan *plan, const char *text)
{
	ARENA_PUSH(&plan->arena, &plan->warnings, text);
}

static int add_suite(struct plan *plan, const char *name, enum suite_origin origin,
		     struct error *err)
{
	struct suite *suite = VEC_PUSH(&plan->suites, (struct suite){ .origin = origin });
	struct profile_request request = plan->request.layers;

	request.name = name;
	request.by_name_only = origin == SUITE_LISTED;

	const int r = suite_load(suite, &request, err);

	if (r < 0)
		return r;
	VEC_EACH(warning, &suite->machine->warnings)
		warn(plan, *warning);
	if (origin == SUITE_LISTED && has_layout_of_no_kernel(suite->machine)) {
		ARENA_PUSH(&plan->arena, &plan->left_out, name);
		return 0;
	}

	const size_t left_out = choose_cases(&plan->request, suite);

	if (left_out)
		warn(plan,
		     arena_printf(
			     &plan->arena,
			     "%s: no cases for %zu of its fields and events, which are malformed or can't be named in an event string",
			     name, left_out));
	return 0;
}

static int add_suites(struct plan *plan, const struct strings *names, enum suite_origin origin,
		      struct error *err)
{
	VEC_EACH(name, names) {
		const int r = add_suite(plan, *name, origin, err);

		if (r < 0)
			return r;
	}
	return 0;
}

static int count_cases(void *data, const struct suite *suite, struct error *err)
{
	size_t *total = data;

	(void)err;
	*total += suite->cases.n;
	return 0;
}

static int refuse_empty_plan(const struct plan_request *request, struct error *err)
{
	if (request->filters.n)
		return error_set(
			err, -ENOENT,
			"there are no cases: none matches --filter; --cases without it lists them");
	if (request->kinds != DEFAULT_KINDS)
		return error_set(
			err, -ENOENT,
			"there are no cases of these kinds; --cases --kind all lists the others");
	return error_set(err, -ENOENT, "there are no cases: no PMU has a format field or an event");
}

int plan_make(const struct plan_request *request, struct plan *ret, struct error *err)
{
	struct strings listed = { 0 };

	ret->request = *request;
	if (request->all)
		profile_list(request->layers.bundled, "", &ret->arena, &listed);

	int r = add_suites(ret, &listed, SUITE_LISTED, err);

	if (r < 0)
		return r;
	r = add_suites(ret, &request->names, SUITE_NAMED, err);
	if (r < 0)
		return r;
	r = plan_each(ret, count_cases, &ret->total, err);
	if (r < 0)
		return r;
	if (ret->total == 0)
		return refuse_empty_plan(request, err);
	return 0;
}

void plan_free(struct plan *plan)
{
	VEC_EACH(suite, &plan->suites)
		suite_free(suite);
	free(plan->suites.at);
	arena_free(&plan->arena);
}

static int visit_generated(const struct plan *plan, uint64_t seed, suite_fn visit, void *data,
			   struct error *err)
{
	AUTO_SUITE struct suite suite = { .origin = SUITE_GENERATED, .seed = seed };
	AUTO_BUF struct buf profile = { 0 };
	struct profile_request request = plan->request.layers;

	generate_profile(seed, &profile);
	request.name = arena_printf(&suite.arena, "seed-%" PRIu64, seed);
	request.text = profile.data;

	const int r = suite_load(&suite, &request, err);

	if (r < 0)
		return r;
	choose_cases(&plan->request, &suite);
	if (suite.cases.n == 0)
		return 0;
	return visit(data, &suite, err);
}

int plan_each(const struct plan *plan, suite_fn visit, void *data, struct error *err)
{
	VEC_EACH(suite, &plan->suites) {
		if (suite->cases.n == 0)
			continue;

		const int r = visit(data, suite, err);

		if (r < 0)
			return r;
	}
	for (uint64_t i = 0; i < plan->request.generated; i++) {
		const int r = visit_generated(plan, plan->request.first_seed + i, visit, data, err);

		if (r < 0)
			return r;
	}
	return 0;
}
