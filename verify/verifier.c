#include "verify/verifier.h"

#include "base/text.h"
#include "verify/explain.h"
#include "verify/pool.h"
#include "verify/repeat_command.h"
#include "verify/repeats.h"

/* The work on one machine. */
struct suite_run {
	struct verifier *verifier;
	const struct suite *suite;
	struct original **originals; /* By case. NULL for a case that nothing can repeat. */
	size_t next;                 /* The first case that has no result yet. */
	VEC(const struct test_case *) failures;
	bool is_new_to_expectations;
	struct arena arena;
};

struct plan_run {
	struct verifier *verifier;
	struct repeats repeats;
	bool takes_new_machines; /* In this pass over the plan. */
};

static int keep_outcome(void *data, const struct outcome *outcome, struct error *err)
{
	struct outcome *kept = data;

	(void)err;
	*kept = *outcome;
	return 0;
}

static int run_example(void *data, const struct suite *suite, struct outcome *ret,
		       struct error *err)
{
	const struct verifier *verifier = data;

	return pool_run(verifier->settings, suite, &suite->cases, keep_outcome, ret, err);
}

/* The sibling must be in this run, or nothing would tell of the failure at all. */
static const struct test_case *
find_failed_sibling(const struct suite_run *run, const struct test_case *test, enum mistake mistake)
{
	/* To accept a value that is too large is wrong, whatever became of a small one. */
	if (!test->sibling_terms || symptom_of(test, mistake) == SYMPTOM_ACCEPTED)
		return NULL;
	VEC_EACH(failure, &run->failures) {
		const struct test_case *other = *failure;

		if (!other->sibling_terms && other->pmu->def == test->pmu->def &&
		    streq(other->terms, test->sibling_terms))
			return other;
	}
	return NULL;
}

static void count_in_finding(struct verifier *verifier, const struct case_result *result)
{
	struct verify_finding *finding = result->finding;
	struct arena *arena = &verifier->findings.arena;

	if (!finding->first_name ||
	    (result->status == CASE_FAILED && (result->began_finding || !finding->failed))) {
		AUTO_BUF struct buf difference = { 0 };
		AUTO_BUF struct buf repeat = { 0 };

		explain_difference(result->suite->machine, result->test, result->outcome,
				   &difference);
		repeat_command(verifier->settings, result->suite, result->test, &repeat);
		finding->mistake = result->outcome->diagnosis.mistake;
		finding->first_name = arena_strdup(arena, result->name);
		finding->first_difference = arena_strdup(arena, difference.data);
		finding->repeat = arena_strdup(arena, repeat.data);
	}
	finding->kinds |= BIT(result->test->kind);
	if (result->status == CASE_FAILED)
		finding->failed++;
	else
		finding->expected++;
}

static int conclude_failure(struct suite_run *run, struct case_result *result, struct error *err)
{
	struct verifier *verifier = run->verifier;
	const struct test_case *test = result->test;
	const enum mistake mistake = result->outcome->diagnosis.mistake;
	const struct test_case *sibling = find_failed_sibling(run, test, mistake);
	AUTO_FREE char *failure = xasprintf("%s %s", result->name, mistake_texts[mistake].name);
	/* Asked even for a skip, so that its line draws no warning. */
	const bool is_expected = expectations_meet(verifier->expectations, failure, test->kind);

	if (sibling) {
		result->status = CASE_SKIPPED;
		result->skip_reason = arena_printf(&run->arena, "%s failed", sibling->event);
		return 0;
	}
	ARENA_PUSH(&run->arena, &run->failures, test);

	const int r =
		findings_place(&verifier->findings, run->suite->machine, test, result->outcome,
			       &result->finding, &result->began_finding, err);

	if (r < 0)
		return r;
	result->status = is_expected ? CASE_EXPECTED : CASE_FAILED;
	if (is_expected && run->suite->origin == SUITE_LISTED && !run->is_new_to_expectations)
		result->finding->is_known = true;
	if (!is_expected && run->is_new_to_expectations && result->finding->is_known) {
		result->status = CASE_EXPECTED;
		verifier->excused_by_cause++;
	}
	count_in_finding(verifier, result);
	return 0;
}

static int conclude_next(struct suite_run *run, const struct outcome *outcome, const char *same_as,
			 struct error *err)
{
	const struct verify_observer *observer = &run->verifier->observer;
	const struct test_case *test = &run->suite->cases.at[run->next++];
	AUTO_FREE char *name = case_name(run->suite, test);
	struct case_result result = { .suite = run->suite,
				      .test = test,
				      .name = name,
				      .outcome = outcome,
				      .status = CASE_PASSED,
				      .same_as = same_as };

	if (outcome->diagnosis.is_inconclusive) {
		result.status = CASE_SKIPPED;
		result.skip_reason = "the machine refuses this event";
	} else if (outcome->diagnosis.mistake != MISTAKE_NONE) {
		const int r = conclude_failure(run, &result, err);

		if (r < 0)
			return r;
	}
	observer->case_done(observer->data, &result);
	return 0;
}

static bool is_repeat(const struct suite_run *run, size_t index)
{
	const struct original *original = run->originals[index];

	return original && original->test != &run->suite->cases.at[index];
}

/* Concludes the cases up to the next one that has to be run. */
static int conclude_repeats(struct suite_run *run, struct error *err)
{
	while (run->next < run->suite->cases.n && is_repeat(run, run->next)) {
		const struct original *original = run->originals[run->next];
		const struct outcome outcome =
			repeats_outcome(original, &run->suite->cases.at[run->next]);
		const int r = conclude_next(run, &outcome, original->name, err);

		if (r < 0)
			return r;
	}
	return 0;
}

static int take_outcome(void *data, const struct outcome *outcome, struct error *err)
{
	struct suite_run *run = data;

	if (run->originals[run->next])
		run->originals[run->next]->outcome = *outcome;

	const int r = conclude_next(run, outcome, NULL, err);

	if (r < 0)
		return r;
	return conclude_repeats(run, err);
}

static int run_cases(struct suite_run *run, struct repeats *repeats, struct error *err)
{
	const struct suite *suite = run->suite;
	struct cases to_run = { 0 };

	run->originals = arena_alloc(&run->arena, suite->cases.n, sizeof(*run->originals));
	for (size_t i = 0; i < suite->cases.n; i++) {
		/* A generated machine is awkward as a whole, so each of its cases is run. */
		if (suite->origin != SUITE_GENERATED)
			run->originals[i] = repeats_find(repeats, suite, &suite->cases.at[i]);
		if (!is_repeat(run, i))
			ARENA_PUSH(&run->arena, &to_run, suite->cases.at[i]);
	}

	const int r = conclude_repeats(run, err);

	if (r < 0 || to_run.n == 0)
		return r;
	return pool_run(run->verifier->settings, suite, &to_run, take_outcome, run, err);
}

static int run_suite(void *data, const struct suite *suite, struct error *err)
{
	struct plan_run *plan_run = data;
	struct verifier *verifier = plan_run->verifier;
	const struct expectations *expectations = verifier->expectations;
	struct suite_run run = {
		.verifier = verifier,
		.suite = suite,
		.is_new_to_expectations =
			expectations->lines.n > 0 && suite->origin == SUITE_LISTED &&
			!expectations_name_machine(expectations, suite->machine->name),
	};

	if (run.is_new_to_expectations != plan_run->takes_new_machines)
		return 0;

	const int r = run_cases(&run, &plan_run->repeats, err);

	verifier->observer.suite_done(verifier->observer.data, suite);
	arena_free(&run.arena);
	return r;
}

/*
 * A release of pmufs adds machines to --all, and a bug that its user already knows of fails on
 * those too. They run last, when it is clear which findings the expectations cover.
 */
int verifier_run(struct verifier *verifier, const struct plan *plan, struct error *err)
{
	struct plan_run run = { .verifier = verifier };

	verifier->findings.runner = (struct example_runner){ .run = run_example, .data = verifier };

	int r = plan_each(plan, run_suite, &run, err);

	run.takes_new_machines = true;
	VEC_EACH(suite, &plan->suites)
		if (r == 0 && suite->cases.n)
			r = run_suite(&run, suite, err);
	repeats_free(&run.repeats);
	return r;
}

void verifier_free(struct verifier *verifier)
{
	findings_free(&verifier->findings);
}
