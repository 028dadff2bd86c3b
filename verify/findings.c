#include "verify/findings.h"

#include "verify/shrink.h"

enum {
	/* Each costs some dozens of runs, and a program that fails at random never runs out. */
	MOST_SHRUNK = 40
};

struct verify_finding *finding_resolve(struct verify_finding *finding)
{
	while (finding->merged_into)
		finding = finding->merged_into;
	return finding;
}

enum mistake finding_mistake(const struct verify_finding *finding)
{
	if (finding->has_no_example)
		return finding->mistake;
	return finding->example.outcome.diagnosis.mistake;
}

/* A cause that was shown on an example comes before a mere guess. */
static struct verify_finding *find_known(const struct findings *findings,
					 const struct test_case *test, enum symptom symptom,
					 const struct traits *traits)
{
	struct verify_finding *guess = NULL;

	VEC_EACH(finding, &findings->all) {
		if (!cause_explains(&(*finding)->cause, test, symptom, traits))
			continue;
		if (!(*finding)->has_no_example)
			return finding_resolve(*finding);
		guess = finding_resolve(*finding);
	}
	return guess;
}

static void take_in(struct verify_finding *wider, struct verify_finding *narrower)
{
	if (!wider->first_name || (!wider->failed && narrower->failed)) {
		wider->mistake = narrower->mistake;
		wider->first_name = narrower->first_name;
		wider->first_difference = narrower->first_difference;
		wider->repeat = narrower->repeat;
	}
	wider->failed += narrower->failed;
	wider->expected += narrower->expected;
	wider->kinds |= narrower->kinds;
	narrower->merged_into = wider;
}

static void take_in_narrower(struct findings *findings, struct verify_finding *finding)
{
	VEC_EACH(at, &findings->all) {
		struct verify_finding *old = *at;

		if (old != finding && !old->merged_into && !old->has_no_example &&
		    cause_explains(&finding->cause, old->plainest.suite.cases.at,
				   old->cause.symptom, &old->plainest.traits))
			take_in(finding, old);
	}
}

/*
 * Nothing is known of such failures but their symptom, so they are one finding. The PMU is noted
 * only to spare its other failures the attempt to shrink them.
 */
static struct verify_finding *keep_without_example(struct findings *findings,
						   struct verify_finding *finding,
						   const struct pmu *pmu)
{
	finding->has_no_example = true;
	finding->cause.pmu_family =
		arena_copy(&findings->arena, pmu->name, pmu_family_length(pmu->name));
	VEC_EACH(old, &findings->all)
		if (*old != finding && (*old)->has_no_example &&
		    (*old)->cause.symptom == finding->cause.symptom) {
			finding->merged_into = *old;
			break;
		}
	return finding_resolve(finding);
}

static bool may_shrink(const struct findings *findings, enum symptom symptom)
{
	size_t shrunk = 0;

	VEC_EACH(finding, &findings->all)
		if ((*finding)->example.profile.size)
			shrunk++;
	/* Each step of shrinking a timeout would take the whole time limit. */
	return symptom != SYMPTOM_TIMEOUT && shrunk < MOST_SHRUNK;
}

int findings_place(struct findings *findings, const struct machine *machine,
		   const struct test_case *test, enum mistake mistake, struct verify_finding **ret,
		   bool *is_new, struct error *err)
{
	AUTO_SEARCH struct search search = { .runner = findings->runner,
					     .symptom = symptom_of(test, mistake),
					     .traits = traits_of(machine, test) };

	*ret = find_known(findings, test, search.symptom, &search.traits);
	*is_new = *ret == NULL;
	if (*ret)
		return 0;

	struct verify_finding *finding = arena_alloc(&findings->arena, 1, sizeof(*finding));

	finding->cause.symptom = search.symptom;
	ARENA_PUSH(&findings->arena, &findings->all, finding);
	if (may_shrink(findings, search.symptom) && shrink(&search, machine, test)) {
		example_load(&search.sketch, &finding->example);
		finding->example.outcome = search.best.outcome;
		finding->cause = cause_find(&search, &findings->arena);
		example_load(&search.sketch, &finding->plainest);
		take_in_narrower(findings, finding);
		*ret = finding;
	} else {
		*ret = keep_without_example(findings, finding, test->pmu);
	}
	if (search.error < 0)
		*err = search.err;
	return search.error;
}

void findings_free(struct findings *findings)
{
	VEC_EACH(finding, &findings->all) {
		example_free(&(*finding)->example);
		example_free(&(*finding)->plainest);
	}
	arena_free(&findings->arena);
}
