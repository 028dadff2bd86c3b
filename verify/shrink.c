#include "verify/shrink.h"

#include "base/text.h"

static bool is_of_pmu(const struct sketch_line *line, const char *pmu)
{
	return line->pmu && streq(line->pmu, pmu);
}

/* The case's own PMU, and one more if it is about instances. */
static bool is_of_needed_pmu(const struct sketch_line *line, const struct test_case *test)
{
	VEC_EACH(answer, &test->instances)
		if (answer->pmu != test->pmu)
			return is_of_pmu(line, test->pmu->name) ||
			       is_of_pmu(line, answer->pmu->name);
	return is_of_pmu(line, test->pmu->name);
}

static bool is_of_needed_pmu_or_machine(const struct sketch_line *line,
					const struct test_case *test)
{
	return !line->pmu || is_of_needed_pmu(line, test);
}

/* Without these lines the case has no answer. */
static bool is_needed(const struct sketch_line *line, const struct test_case *test)
{
	const char *field = sketch_line_field(line);
	const char *event = sketch_line_event(line);

	if (!is_of_needed_pmu(line, test))
		return false;
	if (field)
		return case_uses_field(test, field);
	if (event)
		return test->named && streq(event, test->named->name);
	return !line->key;
}

static bool try_keeping(struct search *search, const struct sketch *whole,
			const struct test_case *test,
			bool (*keeps)(const struct sketch_line *line, const struct test_case *test))
{
	struct sketch part = *whole;

	memset(&part.lines, 0, sizeof(part.lines));
	VEC_EACH(line, &whole->lines)
		if (keeps(line, test))
			ARENA_PUSH(&search->arena, &part.lines, *line);
	return search_try(search, &part);
}

/* The lines go in this order, since events need fields, and a cpumask needs the CPUs. */
enum line_sort {
	SORT_OTHER_PMU, /* Its header, which takes all its lines along. */
	SORT_OTHER_FILE,
	SORT_EVENT,
	SORT_FIELD,
	SORT_PMU_KEY,
	SORT_MACHINE_KEY,
	SORT_NEEDED
};

static enum line_sort sort_of(const struct search *search, const struct sketch_line *line)
{
	if (!line->pmu)
		return SORT_MACHINE_KEY;
	if (!line->key)
		return is_of_pmu(line, search->sketch.pmu) ? SORT_NEEDED : SORT_OTHER_PMU;
	if (is_needed(line, search->best.suite.cases.at))
		return SORT_NEEDED;
	if (sketch_line_field(line))
		return SORT_FIELD;
	if (sketch_line_event(line))
		return SORT_EVENT;
	return strchr(line->key, '/') ? SORT_OTHER_FILE : SORT_PMU_KEY;
}

/* Tries the sketch without @count lines of a sort, from its line number @first on. */
static bool try_without(struct search *search, enum line_sort sort, size_t first, size_t count)
{
	struct sketch smaller = search->sketch;
	const char *dropped_pmu = NULL;
	size_t number = 0;

	memset(&smaller.lines, 0, sizeof(smaller.lines));
	VEC_EACH(line, &search->sketch.lines) {
		bool is_dropped = dropped_pmu && is_of_pmu(line, dropped_pmu);

		if (sort_of(search, line) == sort) {
			is_dropped = number >= first && number < first + count;
			number++;
		}
		if (!is_dropped)
			ARENA_PUSH(&search->arena, &smaller.lines, *line);
		else if (!line->key)
			dropped_pmu = line->pmu;
	}
	return search_try(search, &smaller);
}

/* Drops all that it can of those lines, by halves. Gives the number that had to stay. */
static size_t drop_range(struct search *search, enum line_sort sort, size_t first, size_t count)
{
	if (count == 0 || try_without(search, sort, first, count))
		return 0;
	if (count == 1)
		return 1;

	const size_t half = count / 2;
	const size_t kept = drop_range(search, sort, first, half);

	return kept + drop_range(search, sort, first + kept, count - half);
}

static void drop_lines(struct search *search, enum line_sort sort)
{
	size_t count = 0;

	VEC_EACH(line, &search->sketch.lines)
		if (sort_of(search, line) == sort)
			count++;
	drop_range(search, sort, 0, count);
}

/* NULL if there is no such term, or if it is the only one. */
static const char *without_term(const char *terms, size_t index, struct arena *arena)
{
	AUTO_BUF struct buf others = { 0 };
	char *rest = arena_strdup(arena, terms);
	size_t count = 0;

	for (const char *term; (term = text_next(&rest, ",")); count++)
		if (count != index)
			buf_printf(&others, "%s%s", others.size ? "," : "", term);
	if (index >= count || count == 1)
		return NULL;
	return arena_strdup(arena, others.data);
}

/* A field goes with its last term if it can, or else it would be one that the case leaves unset. */
static bool try_fewer_terms(struct search *search, struct sketch *smaller)
{
	AUTO_EXAMPLE struct example example = { 0 };
	struct sketch tidy = *smaller;

	if (!example_load(smaller, &example))
		return false;
	memset(&tidy.lines, 0, sizeof(tidy.lines));
	VEC_EACH(line, &smaller->lines) {
		const char *field = sketch_line_field(line);

		if (!field || !case_uses_field(search->best.suite.cases.at, field) ||
		    case_uses_field(example.suite.cases.at, field))
			ARENA_PUSH(&search->arena, &tidy.lines, *line);
	}
	if (tidy.lines.n < smaller->lines.n && search_try(search, &tidy))
		return true;
	return search_try(search, smaller);
}

static void drop_typed_terms(struct search *search)
{
	for (size_t index = 0;;) {
		struct sketch smaller = search->sketch;

		smaller.terms = without_term(smaller.terms, index, &search->arena);
		if (!smaller.terms)
			return;
		if (!try_fewer_terms(search, &smaller))
			index++;
	}
}

/* Drops the term from the event's file in every PMU that has it. False if there is none. */
static bool drop_event_term(struct sketch *sketch, const char *key, size_t index,
			    struct arena *arena)
{
	bool has_changed = false;

	VEC_EACH(line, &sketch->lines) {
		if (!sketch_line_event(line) || !streq(line->key, key))
			continue;

		const char *fewer = without_term(line->value, index, arena);

		if (fewer) {
			line->value = fewer;
			has_changed = true;
		}
	}
	return has_changed;
}

static void drop_event_terms(struct search *search)
{
	const struct sketch before = search->sketch;

	VEC_EACH(line, &before.lines)
		for (size_t index = 0; sketch_line_event(line);) {
			struct sketch smaller = sketch_copy(&search->sketch, &search->arena);

			if (!drop_event_term(&smaller, line->key, index, &search->arena))
				break;
			if (!try_fewer_terms(search, &smaller))
				index++;
		}
}

static void drop_pmu_number(struct search *search)
{
	struct sketch plainer = sketch_copy(&search->sketch, &search->arena);
	const char *family =
		arena_copy(&search->arena, plainer.pmu, pmu_family_length(plainer.pmu));

	if (sketch_rename_pmu(&plainer, family))
		search_try(search, &plainer);
}

bool shrink(struct search *search, const struct machine *machine, const struct test_case *test)
{
	const struct sketch whole = sketch_make(machine, test, &search->arena);

	/* Most failures need only the files that the case reads, so the smallest comes first. */
	if (!try_keeping(search, &whole, test, is_needed) &&
	    !try_keeping(search, &whole, test, is_of_needed_pmu_or_machine) &&
	    !search_try(search, &whole))
		return false;
	for (enum line_sort sort = 0; sort <= SORT_EVENT; sort++)
		drop_lines(search, sort);
	drop_typed_terms(search);
	drop_event_terms(search);
	/* A term that gave a parameter its value is free to go once the parameter has gone. */
	if (search->best.suite.cases.at->named)
		drop_typed_terms(search);
	for (enum line_sort sort = SORT_FIELD; sort < SORT_NEEDED; sort++)
		drop_lines(search, sort);
	if (test->pmu->def->instances > 1)
		drop_pmu_number(search);
	return true;
}
