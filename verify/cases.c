#include "verify/cases.h"

#include <inttypes.h>

#include "base/text.h"
#include "emu/event/encode.h"
#include "emu/event/terms.h"

const char *const case_kind_names[CASE_KINDS] = { "one",      "maximum", "pattern", "decimal",
						  "combined", "overlap", "event",   "too-large" };

struct lister {
	const struct machine *machine;
	const struct pmu_def *def;
	struct arena *arena;
	struct cases *out;
	size_t turn;
};

/* No run of six bits repeats in it, and its two ends differ: moving any bits changes it. */
static uint64_t pattern(const struct field *field)
{
	const uint64_t de_bruijn = UINT64_C(0x03f79d71b4cb0a89);

	return (de_bruijn << 1 & field_max(field)) | BIT(field_width(field) - 1);
}

static bool find_answer(const struct machine *machine, const char *terms, struct test_case *test)
{
	AUTO_FREE char *text = xasprintf("%s/%s/", test->pmu->name, terms);
	AUTO_VEC struct encodings found = { 0 };
	struct error ignored;

	if (encode(&machine->sources, text, &found, &ignored) < 0 || found.n != 1 ||
	    found.at->pmu != test->pmu->source ||
	    (test->kind == CASE_EVENT) != (found.at->event != NULL))
		return false;
	test->type = found.at->attr.perf.type;
	test->config = attr_config(&found.at->attr);
	return true;
}

/* A value that is too large for "box" may still fit "box_0", which then takes it. */
static bool is_refused(const struct machine *machine, const char *event)
{
	AUTO_VEC struct encodings found = { 0 };
	struct error ignored;

	return encode(&machine->sources, event, &found, &ignored) < 0;
}

bool case_make(const struct machine *machine, const struct pmu *pmu, enum case_kind kind,
	       const char *terms, struct arena *arena, struct test_case *ret)
{
	AUTO_FREE char *zero = xasprintf("%.*s=0", (int)strcspn(terms, "="), terms);

	*ret = (struct test_case){ .kind = kind,
				   .pmu = pmu,
				   .terms = arena_strdup(arena, terms),
				   .event = arena_printf(arena, "%s/%s/", pmu->name, terms) };
	if (kind == CASE_TOO_LARGE)
		return find_answer(machine, zero, ret) && is_refused(machine, ret->event);
	return find_answer(machine, terms, ret);
}

static bool add(struct lister *lister, enum case_kind kind, const char *terms)
{
	const struct pmu_def *def = lister->def;
	const struct pmu *pmu =
		&lister->machine->pmus.at[def->first + lister->turn % def->instances];
	struct test_case test;

	if (!case_make(lister->machine, pmu, kind, terms, lister->arena, &test))
		return false;
	ARENA_PUSH(lister->arena, lister->out, test);
	lister->turn++;
	return true;
}

static void append_term(struct buf *terms, const struct field *field, uint64_t value)
{
	buf_printf(terms, value > 1 ? "%s%s=%#" PRIx64 : "%s%s=%" PRIu64, terms->size ? "," : "",
		   field->name, value);
}

static void add_value(struct lister *lister, enum case_kind kind, const struct field *field,
		      uint64_t value)
{
	AUTO_BUF struct buf terms = { 0 };

	append_term(&terms, field, value);
	add(lister, kind, terms.data);
}

static bool is_usable(const struct field *field)
{
	return field->bits && !term_is_reserved(field->name) && !strpbrk(field->name, ",='" SPACES);
}

static void add_field(struct lister *lister, const struct field *field)
{
	AUTO_FREE char *past =
		field_width(field) < 64
			? xasprintf("%s=%#" PRIx64, field->name, field_max(field) + 1)
			: xasprintf("%s=0x10000000000000000", field->name);

	add_value(lister, CASE_ONE, field, 1);
	if (field_width(field) > 1) {
		add_value(lister, CASE_MAXIMUM, field, field_max(field));
		add_value(lister, CASE_PATTERN, field, pattern(field));
	}
	add(lister, CASE_TOO_LARGE, past);
}

/* Read as hex, 19 still fits five bits, so that mistake shows as a value and not as a refusal. */
static void add_decimal(struct lister *lister)
{
	VEC_EACH(field, &lister->def->catalog.fields)
		if (is_usable(field) && field_width(field) >= 5) {
			AUTO_FREE char *terms = xasprintf("%s=19", field->name);

			add(lister, CASE_DECIMAL, terms);
			return;
		}
}

/* All the fields that fit side by side; and the first two that don't, whose bits are ORed. */
static void add_combinations(struct lister *lister)
{
	AUTO_VEC VEC(const struct field *) taken = { 0 };
	AUTO_BUF struct buf combined = { 0 };
	AUTO_BUF struct buf overlap = { 0 };

	VEC_EACH(field, &lister->def->catalog.fields) {
		const struct field *rival = NULL;

		if (!is_usable(field))
			continue;
		VEC_EACH(other, &taken)
			if ((*other)->word == field->word && ((*other)->bits & field->bits))
				rival = *other;
		if (!rival) {
			VEC_PUSH(&taken, field);
			append_term(&combined, field, pattern(field));
		} else if (!overlap.size) {
			append_term(&overlap, rival, field_max(rival));
			append_term(&overlap, field, 1);
		}
	}
	if (taken.n > 1)
		add(lister, CASE_COMBINED, combined.data);
	if (overlap.size)
		add(lister, CASE_OVERLAP, overlap.data);
}

/* The event's name, and a value for each of its parameters. */
static void name_event(const struct pmu_def *def, const struct named_event *event,
		       struct buf *terms)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings parameters = { 0 };

	buf_puts(terms, event->name);
	terms_parameters(event, &arena, &parameters);
	VEC_EACH(name, &parameters) {
		const struct field *field = catalog_find_field(&def->catalog, *name);

		if (field && field->bits)
			append_term(terms, field, pattern(field));
	}
}

static size_t add_definition(struct lister *lister)
{
	size_t left_out = 0;

	VEC_EACH(field, &lister->def->catalog.fields)
		if (is_usable(field))
			add_field(lister, field);
		else
			left_out++;
	add_decimal(lister);
	add_combinations(lister);
	VEC_EACH(event, &lister->def->catalog.events) {
		AUTO_BUF struct buf terms = { 0 };

		name_event(lister->def, event, &terms);
		left_out += !add(lister, CASE_EVENT, terms.data);
	}
	return lister->turn ? left_out
			    : lister->def->catalog.fields.n + lister->def->catalog.events.n;
}

size_t cases_list(const struct machine *machine, struct arena *arena, struct cases *out)
{
	size_t left_out = 0;

	VEC_EACH(def, &machine->defs)
		if ((*def)->instances)
			left_out +=
				add_definition(&(struct lister){ machine, *def, arena, out, 0 });
	return left_out;
}

bool case_control(const struct machine *machine, const struct test_case *of, struct arena *arena,
		  struct test_case *ret)
{
	const struct pmu_def *def = of->pmu->def;

	if (of->kind == CASE_TOO_LARGE) {
		AUTO_FREE char *one = xasprintf("%.*s=1", (int)strcspn(of->terms, "="), of->terms);

		return case_make(machine, of->pmu, CASE_ONE, one, arena, ret);
	}
	for (size_t i = 0; i < 2 * def->catalog.fields.n + def->catalog.events.n; i++) {
		const bool is_event = i >= 2 * def->catalog.fields.n;
		const struct field *field = is_event ? NULL : &def->catalog.fields.at[i / 2];
		AUTO_BUF struct buf terms = { 0 };

		if (is_event)
			name_event(def, &def->catalog.events.at[i - 2 * def->catalog.fields.n],
				   &terms);
		else if (is_usable(field))
			append_term(&terms, field, i % 2 ? pattern(field) : 1);
		if (terms.size &&
		    case_make(machine, of->pmu, is_event ? CASE_EVENT : CASE_ONE, terms.data, arena,
			      ret) &&
		    !config_equal(&ret->config, &of->config))
			return true;
	}
	return false;
}

static void add_assignment(const struct pmu_def *def, char *term, struct arena *arena,
			   struct assignments *out)
{
	const char *name = text_trim(strsep(&term, "="));
	struct assignment assignment = { .field = catalog_term_field(&def->catalog, name),
					 .text = term ? text_trim(term) : "1" };

	if (assignment.field.bits && parse_u64(assignment.text, &assignment.value))
		ARENA_PUSH(arena, out, assignment);
}

struct assignments case_assignments(const struct test_case *test, struct arena *arena)
{
	const struct pmu_def *def = test->pmu->def;
	struct assignments all = { 0 };
	char *rest = arena_strdup(arena, test->terms);

	if (test->kind == CASE_EVENT) {
		const struct named_event *event =
			catalog_find_event(&def->catalog, strsep(&rest, ","));
		const char *own = event ? text_trim(arena_strdup(arena, event->terms)) : "";
		uint64_t number;

		rest = arena_printf(arena, "%s%s,%s", parse_u64(own, &number) ? "config=" : "", own,
				    rest ?: "");
	}
	for (char *term; (term = text_next(&rest, ","));)
		add_assignment(def, term, arena, &all);
	return all;
}
