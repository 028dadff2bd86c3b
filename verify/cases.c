#include "verify/cases.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "emu/event/encode.h"
#include "emu/event/term.h"

const char *too_large_terms(const struct field *field, struct arena *arena)
{
	if (field_width(field) == 64)
		return arena_printf(arena, "%s=0x10000000000000000", field->name);
	return arena_printf(arena, "%s=%#" PRIx64, field->name, field_max(field) + 1);
}

struct modifier_bits modifier_bits_of(const union attr *attr)
{
	return (struct modifier_bits){ .exclude_user = attr->perf.exclude_user,
				       .exclude_kernel = attr->perf.exclude_kernel,
				       .precise_ip = (uint8_t)attr->perf.precise_ip };
}

size_t pmu_family_length(const char *name)
{
	const size_t whole = strlen(name);
	size_t length = whole;

	while (length > 1 && isdigit((unsigned char)name[length - 1]))
		length--;
	if (length > 1 && length < whole && name[length - 1] == '_')
		length--;
	return length;
}

/* An event and a field may have one name, and then the string means something else. */
static bool suits_kind(const struct test_case *test)
{
	switch (test->kind) {
	case CASE_EVENT:
	case CASE_PARAMETER:
	case CASE_OVERRIDE:
		return test->named != NULL;
	case CASE_INSTANCES:
		return test->instances.n > 1;
	case CASE_CPUMASK:
		return test->pmu->def->has_cpumask;
	case CASE_MODIFIER:
		return true;
	default:
		return test->named == NULL;
	}
}

static bool find_answers(const struct machine *machine, const char *event, struct arena *arena,
			 struct test_case *test)
{
	AUTO_VEC struct encodings found = { 0 };
	struct error ignored;

	if (encode(&machine->sources, event, &found, &ignored) < 0)
		return false;
	if (found.n > 1 && test->kind != CASE_INSTANCES)
		return false;
	VEC_EACH(encoding, &found) {
		if (!encoding->pmu)
			return false;

		const struct answer answer = {
			.pmu = machine_find_pmu(machine, encoding->pmu->name),
			.type = encoding->attr.perf.type,
			.config = attr_config(&encoding->attr),
		};

		if (test->kind == CASE_INSTANCES)
			ARENA_PUSH(arena, &test->instances, answer);
		if (answer.pmu == test->pmu) {
			test->answer = answer;
			test->named = encoding->event;
			test->modifier_bits = modifier_bits_of(&encoding->attr);
		}
	}
	return test->answer.pmu && suits_kind(test);
}

/* A value that is too large for "box" may still fit "box_0", which then takes it. */
static bool is_refused(const struct machine *machine, const char *event)
{
	AUTO_VEC struct encodings found = { 0 };
	struct error ignored;

	return encode(&machine->sources, event, &found, &ignored) < 0;
}

bool case_solve(const struct machine *machine, struct arena *arena, struct test_case *test)
{
	if (!test->pmu_name)
		test->pmu_name = test->pmu->name;
	if (!test->modifiers)
		test->modifiers = "";
	test->terms = arena_strdup(arena, test->terms);
	test->event = arena_printf(arena, "%s/%s/%s", test->pmu_name, test->terms, test->modifiers);
	if (test->kind != CASE_TOO_LARGE)
		return find_answers(machine, test->event, arena, test);

	const int name_length = (int)strcspn(test->terms, "=");
	AUTO_FREE char *at_zero = xasprintf("%s/%.*s=0/", test->pmu_name, name_length, test->terms);

	test->sibling_terms = arena_printf(arena, "%.*s=1", name_length, test->terms);
	return find_answers(machine, at_zero, arena, test) && is_refused(machine, test->event);
}

/* The named event's terms, and then the case's own. */
static char *all_terms(const struct test_case *test, struct arena *arena)
{
	uint64_t number;

	if (!test->named)
		return arena_strdup(arena, test->terms);

	const char *own = text_trim(arena_strdup(arena, test->named->terms));
	const char *after_name = test->terms + strcspn(test->terms, ",");

	if (parse_u64(own, &number))
		return arena_printf(arena, "config=%s%s", own, after_name);
	return arena_printf(arena, "%s%s", own, after_name);
}

struct assignments case_assignments(const struct test_case *test, struct arena *arena)
{
	struct assignments all = { 0 };

	for (char *rest = all_terms(test, arena); rest;) {
		const struct event_term term = term_next(&rest);
		struct assignment assignment = {
			.field = catalog_term_field(&test->pmu->def->catalog, term.name),
			.text = term.value ? term.value : "1",
		};

		assignment.field.name = term.name;
		if (assignment.field.bits && parse_u64(assignment.text, &assignment.value))
			ARENA_PUSH(arena, &all, assignment);
	}
	return all;
}

bool case_uses_field(const struct test_case *test, const char *name)
{
	AUTO_ARENA struct arena arena = { 0 };

	for (char *rest = all_terms(test, &arena); rest;)
		if (streq(term_next(&rest).name, name))
			return true;
	return false;
}
