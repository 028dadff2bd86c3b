#include "verify/example.h"

#include "base/text.h"
#include "verify/message.h"

enum {
	MOST_RUNS = 200 /* Of one search. A few dozen are the rule. */
};

/* What is too large depends on the field, which may have changed. */
static const char *terms_on(const struct sketch *sketch, const struct pmu *pmu, struct arena *arena)
{
	if (sketch->kind != CASE_TOO_LARGE)
		return sketch->terms;

	const char *name = arena_copy(arena, sketch->terms, strcspn(sketch->terms, "="));
	const struct field *field = catalog_find_field(&pmu->def->catalog, name);

	if (!field || !field->bits)
		return sketch->terms;
	return too_large_terms(field, arena);
}

bool example_load(const struct sketch *sketch, struct example *ret)
{
	struct suite *suite = &ret->suite;
	struct test_case test = { .kind = sketch->kind };
	struct error ignored;

	sketch_print(sketch, &ret->profile);

	const struct profile_request request = { .name = "example",
						 .text = buf_text(&ret->profile) };

	if (suite_load(suite, &request, &ignored) < 0)
		return false;
	test.pmu = machine_find_pmu(suite->machine, sketch->pmu);
	if (!test.pmu)
		return false;
	test.terms = terms_on(sketch, test.pmu, &suite->arena);
	test.modifiers = arena_strdup(&suite->arena, sketch->modifiers);
	if (sketch->pmu_name)
		test.pmu_name = arena_strdup(&suite->arena, sketch->pmu_name);
	if (!case_solve(suite->machine, &suite->arena, &test))
		return false;
	ARENA_PUSH(&suite->arena, &suite->cases, test);
	ret->traits = traits_of(suite->machine, &test);
	return true;
}

void example_free(struct example *example)
{
	suite_free(&example->suite);
	buf_free(&example->profile);
	memset(example, 0, sizeof(*example));
}

enum symptom symptom_of(const struct test_case *test, enum mistake mistake)
{
	switch (mistake) {
	case MISTAKE_NONE:
		return SYMPTOM_NONE;
	case MISTAKE_NOTHING_OPENED:
		return SYMPTOM_REFUSED;
	case MISTAKE_WRONG_INSTANCE:
	case MISTAKE_WRONG_TYPE:
	case MISTAKE_MISSING_INSTANCE:
		return SYMPTOM_WRONG_PMU;
	case MISTAKE_WRONG_CPUS:
	case MISTAKE_OPENED_TWICE:
		return SYMPTOM_WRONG_CPUS;
	case MISTAKE_WRONG_MODIFIER:
		return SYMPTOM_WRONG_MODIFIER;
	case MISTAKE_CRASH:
		return SYMPTOM_CRASH;
	case MISTAKE_TIMEOUT:
		return SYMPTOM_TIMEOUT;
	default:
		return test->kind == CASE_TOO_LARGE ? SYMPTOM_ACCEPTED : SYMPTOM_WRONG_BITS;
	}
}

/* A field that the case no longer uses has only moved from its own traits to the nearby ones. */
static bool has_new_traits(const struct traits *now, const struct traits *before)
{
	return (now->own & ~before->own) || (now->nearby & ~(before->own | before->nearby));
}

static bool is_same(const struct example *a, const struct example *b)
{
	return streq(buf_text(&a->profile), buf_text(&b->profile)) &&
	       streq(a->suite.cases.at->event, b->suite.cases.at->event);
}

bool search_try(struct search *search, const struct sketch *sketch)
{
	AUTO_EXAMPLE struct example example = { 0 };

	if (search->error < 0 || search->runs == MOST_RUNS)
		return false;
	if (!example_load(sketch, &example) || has_new_traits(&example.traits, &search->traits))
		return false;
	if (is_same(&example, &search->best))
		return true;
	search->runs++;
	search->error = search->runner.run(search->runner.data, &example.suite, &example.outcome,
					   &search->err);
	if (search->error < 0 || symptom_of(example.suite.cases.at,
					    example.outcome.diagnosis.mistake) != search->symptom)
		return false;
	if (search->wording &&
	    search->wording != message_wording(example.suite.cases.at, example.outcome.output))
		return false;

	const struct example old = search->best;

	search->sketch = *sketch;
	search->traits = example.traits;
	search->best = example;
	example = old;
	return true;
}

void search_free(struct search *search)
{
	example_free(&search->best);
	arena_free(&search->arena);
}
