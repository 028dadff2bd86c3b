#include "verify/traits.h"

#include <ctype.h>

#include "base/text.h"
#include "emu/event/term.h"

_Static_assert(TRAITS <= 64, "a set of traits is one word");

static uint64_t traits_of_name(const char *name)
{
	uint64_t traits = 0;
	uint64_t raw;

	for (const char *c = name; *c; c++) {
		if (isupper((unsigned char)*c))
			traits |= BIT(TRAIT_CAPITALS);
		if (!isalnum((unsigned char)*c) && *c != '_')
			traits |= BIT(TRAIT_PUNCTUATION);
	}
	if (strlen(name) > LONGEST_PLAIN_NAME)
		traits |= BIT(TRAIT_LONG_NAME);
	if (term_parse_raw(name, &raw))
		traits |= BIT(TRAIT_LOOKS_RAW);
	return traits;
}

static uint64_t traits_of_ending(const struct file *file)
{
	if (!file || file->kind != FILE_BYTES)
		return 0;
	if (strlen(file->data) != file->size)
		return BIT(TRAIT_NUL_BYTES);
	if (!endswith(file->data, "\n"))
		return BIT(TRAIT_NO_NEWLINE);
	return 0;
}

static uint64_t traits_of_field(const struct pmu_def *def, const struct field *field)
{
	AUTO_FREE char *path = xasprintf("format/%s", field->name);
	const int width = field_width(field);
	uint64_t traits = BIT(TRAIT_FIELD) | traits_of_name(field->name) |
			  traits_of_ending(files_find(&def->files, path));

	if (!field->bits)
		return traits | BIT(TRAIT_MALFORMED);
	if (field->bits >> __builtin_ctzll(field->bits) != field_max(field))
		traits |= BIT(TRAIT_SPLIT);
	if (field->bits > UINT32_MAX)
		traits |= BIT(TRAIT_HIGH_BITS);
	if (width == 1)
		traits |= BIT(TRAIT_ONE_BIT);
	if (width > 32)
		traits |= BIT(TRAIT_WIDE);
	if (width == 64)
		traits |= BIT(TRAIT_WHOLE_WIDTH);
	if (field->word > 0)
		traits |= BIT(TRAIT_CONFIG1 + field->word - 1);
	return traits;
}

static uint64_t traits_of_value(const char *text)
{
	uint64_t traits = BIT(TRAIT_VALUE);
	uint64_t value;

	if (!text || streq(text, "1") || !parse_u64(text, &value))
		return 0;
	if (value > 9 && !startswith(text, "0x"))
		traits |= BIT(TRAIT_DECIMAL);
	if (value > UINT32_MAX)
		traits |= BIT(TRAIT_BIG_VALUE);
	if (value > INT64_MAX)
		traits |= BIT(TRAIT_TOP_BIT);
	return traits;
}

static uint64_t traits_of_event(const struct named_event *event)
{
	AUTO_FREE char *terms = xstrdup(event->terms);
	uint64_t traits =
		BIT(TRAIT_EVENT) | traits_of_name(event->name) | traits_of_ending(event->file);
	uint64_t number;

	if (event->state == EVENT_BROKEN)
		traits |= BIT(TRAIT_MALFORMED);
	if (event->state == EVENT_HAS_PARAMETERS)
		traits |= BIT(TRAIT_PARAMETER);
	for (char *rest = terms; rest;) {
		const struct event_term term = term_next(&rest);

		traits |= traits_of_value(term.value);
		if (config_word(term.name) >= 0)
			traits |= BIT(TRAIT_WORD_IN_FILE);
		else if (parse_u64(term.name, &number))
			traits |= BIT(TRAIT_BARE_NUMBER);
		else if (!term.value)
			traits |= BIT(TRAIT_FLAG_IN_FILE);
	}
	return traits;
}

static uint64_t traits_of_typed_terms(const struct test_case *test)
{
	AUTO_FREE char *terms = xstrdup(test->terms);
	uint64_t traits = 0;
	char *rest = terms;

	if (test->kind == CASE_TOO_LARGE)
		return BIT(TRAIT_TOO_LARGE);
	if (test->named) {
		term_next(&rest);
		if (rest)
			traits |= BIT(TRAIT_NAME_AND_TERMS);
	}
	while (rest) {
		const struct event_term term = term_next(&rest);

		traits |= traits_of_value(term.value);
		if (config_word(term.name) >= 0)
			traits |= BIT(TRAIT_TYPED_WORD);
		if (!term.value)
			traits |= BIT(TRAIT_TYPED_FLAG);
	}
	return traits;
}

static uint64_t traits_of_assignments(const struct test_case *test)
{
	AUTO_ARENA struct arena arena = { 0 };
	const struct assignments all = case_assignments(test, &arena);
	uint64_t traits = 0;

	VEC_EACH(one, &all)
		for (const struct assignment *earlier = all.at; earlier < one; earlier++) {
			traits |= BIT(TRAIT_SEVERAL_TERMS);
			if (streq(earlier->field.name, one->field.name))
				traits |= BIT(TRAIT_OVERRIDE);
			else if (earlier->field.word == one->field.word &&
				 (earlier->field.bits & one->field.bits))
				traits |= BIT(TRAIT_OVERLAP);
		}
	return traits;
}

static uint64_t traits_of_cpumask(const struct topology *topology, const struct pmu *pmu)
{
	uint64_t traits = BIT(TRAIT_CPUMASK);
	struct cpuset cpus;

	pmu_cpumask(topology, pmu, &topology->online, &cpus);
	if (cpuset_count(&cpus) > 1)
		traits |= BIT(TRAIT_SEVERAL_CPUS);
	CPUSET_EACH(cpu, &cpus)
		if (cpuset_has(&cpus, cpu + 1))
			traits |= BIT(TRAIT_CPU_RANGE);
	return traits;
}

static uint64_t traits_of_pmu(const struct machine *machine, const struct pmu *pmu)
{
	uint64_t traits = 0;

	if (pmu_family_length(pmu->name) < strlen(pmu->name))
		traits |= BIT(TRAIT_NUMBERED_PMU);
	if (strlen(pmu->name) > LONGEST_PLAIN_NAME)
		traits |= BIT(TRAIT_LONG_PMU_NAME);
	if (pmu->def->driver.takes_generic)
		traits |= BIT(TRAIT_CORE_PMU);
	if (pmu->type > UINT8_MAX)
		traits |= BIT(TRAIT_LARGE_TYPE);
	if (!streq(pmu->path, pmu->name))
		traits |= BIT(TRAIT_NESTED_PATH);
	VEC_EACH(other, &machine->pmus)
		if (other != pmu && !type_is_fixed(other->type))
			return traits | BIT(TRAIT_OTHER_PMU);
	return traits;
}

uint64_t own_traits_of(const struct machine *machine, const struct test_case *test)
{
	const struct pmu_def *def = test->pmu->def;
	uint64_t traits = traits_of_typed_terms(test) | traits_of_assignments(test) |
			  traits_of_pmu(machine, test->pmu);

	VEC_EACH(field, &def->catalog.fields)
		if (case_uses_field(test, field->name))
			traits |= traits_of_field(def, field);
	if (test->named)
		traits |= traits_of_event(test->named);
	if (strlen(test->event) > LONGEST_PLAIN_STRING)
		traits |= BIT(TRAIT_LONG_STRING);
	if (*test->modifiers)
		traits |= BIT(TRAIT_MODIFIER);
	if (!startswith(test->pmu->name, test->pmu_name))
		traits |= BIT(TRAIT_NO_PREFIX);
	else if (test->kind == CASE_INSTANCES)
		traits |= BIT(TRAIT_INSTANCES);
	if (test->kind == CASE_CPUMASK)
		traits |= traits_of_cpumask(&machine->topology, test->pmu);
	return traits;
}

/* Leaves out the files that @test needs, unless it is NULL. */
static uint64_t traits_of_files_but(const struct pmu_def *def, const struct test_case *test)
{
	uint64_t traits = 0;

	VEC_EACH(field, &def->catalog.fields)
		if (!test || !case_uses_field(test, field->name))
			traits |= traits_of_field(def, field);
	VEC_EACH(event, &def->catalog.events)
		if (event->file && (!test || event != test->named))
			traits |= traits_of_event(event);
	VEC_EACH(file, &def->files) {
		const char *name = file_name_in(file, "events/");

		if (name && event_file_is_note(name))
			traits |= BIT(TRAIT_NOTE);
		if (file->kind == FILE_ERROR)
			traits |= BIT(TRAIT_MALFORMED);
	}
	return traits;
}

uint64_t traits_of_files(const struct pmu_def *def)
{
	return traits_of_files_but(def, NULL);
}

struct traits traits_of(const struct machine *machine, const struct test_case *test)
{
	return (struct traits){ .own = own_traits_of(machine, test),
				.nearby = traits_of_files_but(test->pmu->def, test) };
}

/* A file that spoils its neighbours' cases spoils its own as well. */
bool traits_include(const struct traits *has, const struct traits *needed)
{
	const uint64_t mere_presence = BIT(TRAIT_FIELD) | BIT(TRAIT_EVENT);
	uint64_t anywhere = has->nearby | (has->own & ~mere_presence);

	if (needed->nearby & ~mere_presence)
		anywhere |= has->own;
	return !(needed->own & ~has->own) && !(needed->nearby & ~anywhere);
}
