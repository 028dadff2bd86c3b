#include "verify/findings.h"

#include "verify/message.h"
#include "verify/shrink.h"

enum {
	/* Each costs some dozens of runs, and a program that fails at random never runs out. */
	MOST_SHRUNK = 40,
	MOST_FRUITLESS_SEARCHES = 10,
};

/* What a parser may choke on as it reads a file, before it comes to any other bug. */
#define FILE_SYNTAX_TRAITS                                                                   \
	(BIT(TRAIT_SPLIT) | BIT(TRAIT_CONFIG3) | BIT(TRAIT_CONFIG4) | BIT(TRAIT_PARAMETER) | \
	 BIT(TRAIT_BARE_NUMBER) | BIT(TRAIT_WORD_IN_FILE) | BIT(TRAIT_FLAG_IN_FILE) |        \
	 BIT(TRAIT_NO_NEWLINE) | BIT(TRAIT_NUL_BYTES) | BIT(TRAIT_MALFORMED))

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

/* A cause that was shown with this very wording comes first, and a mere guess last. */
static struct verify_finding *find_known(const struct findings *findings,
					 const struct test_case *test, const struct search *search,
					 uint64_t wording)
{
	struct verify_finding *best = NULL;

	VEC_EACH(at, &findings->all) {
		struct verify_finding *finding = *at;

		if (!cause_explains(&finding->cause, test, search->symptom, &search->traits))
			continue;
		if (!finding->has_no_example && finding->wording == wording)
			return finding;
		if (!best || best->has_no_example)
			best = finding;
	}
	return best;
}

/*
 * A common bug fails nearly every case, and so seems to explain a rarer one too. A refusal in
 * other words, of files with a syntax that @finding doesn't need, points to such a second bug.
 */
static bool stands_apart(const struct verify_finding *finding, const struct traits *traits,
			 uint64_t wording)
{
	const uint64_t explained = finding->cause.traits.own | finding->cause.traits.nearby;

	if (finding->cause.symptom != SYMPTOM_REFUSED || finding->has_no_example ||
	    finding->wording == wording)
		return false;
	return (traits->own | traits->nearby) & FILE_SYNTAX_TRAITS & ~explained;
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
				   old->cause.symptom, &old->plainest.traits) &&
		    !stands_apart(finding, &old->cause.traits, old->wording))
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

/* Fills in the example and the cause. False if the failure was not shrunk, or did not come again.
 */
static bool investigate(struct findings *findings, struct search *search,
			const struct machine *machine, const struct test_case *test,
			struct verify_finding *finding)
{
	finding->cause.symptom = search->symptom;
	if (!may_shrink(findings, search->symptom) || !shrink(search, machine, test))
		return false;
	example_load(&search->sketch, &finding->example);
	finding->example.outcome = search->best.outcome;
	finding->wording =
		message_wording(search->best.suite.cases.at, search->best.outcome.output);
	finding->cause = cause_find(search, &findings->arena);
	example_load(&search->sketch, &finding->plainest);
	return true;
}

static struct verify_finding *add_finding(struct findings *findings, struct search *search,
					  const struct machine *machine,
					  const struct test_case *test)
{
	struct verify_finding *finding = arena_alloc(&findings->arena, 1, sizeof(*finding));
	const bool has_example = investigate(findings, search, machine, test, finding);

	ARENA_PUSH(&findings->arena, &findings->all, finding);
	if (!has_example)
		return keep_without_example(findings, finding, test->pmu);
	take_in_narrower(findings, finding);
	return finding;
}

/* Looks for the cause of the search's wording. NULL if @known explains that too. */
static struct verify_finding *add_hidden_finding(struct findings *findings, struct search *search,
						 const struct machine *machine,
						 const struct test_case *test,
						 struct verify_finding *known)
{
	if (!stands_apart(known, &search->traits, search->wording) ||
	    VEC_HAS(&known->other_wordings, search->wording) ||
	    findings->fruitless_searches == MOST_FRUITLESS_SEARCHES)
		return NULL;

	struct verify_finding *finding = arena_alloc(&findings->arena, 1, sizeof(*finding));

	if (investigate(findings, search, machine, test, finding) &&
	    stands_apart(known, &finding->cause.traits, finding->wording)) {
		ARENA_PUSH(&findings->arena, &findings->all, finding);
		take_in_narrower(findings, finding);
		return finding;
	}
	example_free(&finding->example);
	example_free(&finding->plainest);
	ARENA_PUSH(&findings->arena, &known->other_wordings, search->wording);
	findings->fruitless_searches++;
	return NULL;
}

int findings_place(struct findings *findings, const struct machine *machine,
		   const struct test_case *test, const struct outcome *outcome,
		   struct verify_finding **ret, bool *is_new, struct error *err)
{
	AUTO_SEARCH struct search search = { .runner = findings->runner,
					     .symptom =
						     symptom_of(test, outcome->diagnosis.mistake),
					     .traits = traits_of(machine, test) };
	const uint64_t wording = message_wording(test, outcome->output);
	struct verify_finding *known = find_known(findings, test, &search, wording);
	struct verify_finding *added;

	if (known) {
		search.wording = wording;
		added = add_hidden_finding(findings, &search, machine, test, known);
	} else {
		added = add_finding(findings, &search, machine, test);
	}
	*is_new = added != NULL;
	*ret = added ? added : finding_resolve(known);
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
