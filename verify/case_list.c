#include "verify/case_list.h"

#include <inttypes.h>

#include "base/text.h"
#include "emu/event/terms.h"

struct case_lister {
	const struct machine *machine;
	const struct pmu_def *def;
	uint64_t kinds;
	struct arena *arena;
	struct cases *out;
	size_t turn;
	/* The terms of the plainest case so far, for the kinds that add something to one. */
	const char *first_field;
	const char *first_event;
};

/* No run of six bits repeats in it, and its two ends differ: moving any bits changes it. */
static uint64_t pattern(const struct field *field)
{
	const uint64_t de_bruijn = UINT64_C(0x03f79d71b4cb0a89);

	return (de_bruijn << 1 & field_max(field)) | BIT(field_width(field) - 1);
}

/* An unwanted kind takes its turn too, so that a case has one name whatever kinds are chosen. */
static bool add_case(struct case_lister *lister, struct test_case test)
{
	const struct pmu_def *def = lister->def;

	test.pmu = &lister->machine->pmus.at[def->first + lister->turn % def->instances];
	if (!case_solve(lister->machine, lister->arena, &test))
		return false;
	if (lister->kinds & BIT(test.kind))
		ARENA_PUSH(lister->arena, lister->out, test);
	if (test.kind == CASE_ONE && !lister->first_field)
		lister->first_field = test.terms;
	if (test.kind == CASE_EVENT && !lister->first_event)
		lister->first_event = test.terms;
	lister->turn++;
	return true;
}

static bool add(struct case_lister *lister, enum case_kind kind, const char *terms)
{
	return add_case(lister, (struct test_case){ .kind = kind, .terms = terms });
}

static void append_term(struct buf *terms, const struct field *field, uint64_t value)
{
	if (terms->size)
		buf_putc(terms, ',');
	if (value > 1)
		buf_printf(terms, "%s=%#" PRIx64, field->name, value);
	else
		buf_printf(terms, "%s=%" PRIu64, field->name, value);
}

static void add_value(struct case_lister *lister, enum case_kind kind, const struct field *field,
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

static void add_field(struct case_lister *lister, const struct field *field)
{
	add_value(lister, CASE_ONE, field, 1);
	if (field_width(field) > 1) {
		add_value(lister, CASE_MAXIMUM, field, field_max(field));
		add_value(lister, CASE_PATTERN, field, pattern(field));
	}
	add(lister, CASE_TOO_LARGE, too_large_terms(field, lister->arena));
}

/* Read as hex, 19 still fits five bits, so that mistake shows as a value and not as a refusal. */
static void add_decimal(struct case_lister *lister)
{
	VEC_EACH(field, &lister->def->catalog.fields)
		if (is_usable(field) && field_width(field) >= 5) {
			AUTO_FREE char *terms = xasprintf("%s=19", field->name);

			add(lister, CASE_DECIMAL, terms);
			return;
		}
}

/* All the fields that fit side by side; and the first two that don't, whose bits are ORed. */
static void add_combinations(struct case_lister *lister)
{
	AUTO_VEC VEC(const struct field *) taken = { 0 };
	AUTO_BUF struct buf combined = { 0 };
	AUTO_BUF struct buf overlap = { 0 };

	VEC_EACH(field, &lister->def->catalog.fields) {
		const struct field *overlapped = NULL;

		if (!is_usable(field))
			continue;
		VEC_EACH(other, &taken)
			if ((*other)->word == field->word && ((*other)->bits & field->bits))
				overlapped = *other;
		if (!overlapped) {
			VEC_PUSH(&taken, field);
			append_term(&combined, field, pattern(field));
		} else if (!overlap.size) {
			append_term(&overlap, overlapped, field_max(overlapped));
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

static enum case_kind kind_of_event(const struct named_event *event)
{
	return event->state == EVENT_HAS_PARAMETERS ? CASE_PARAMETER : CASE_EVENT;
}

/* More tools know named events than terms, so a name is preferred. NULL if there is no case. */
static const char *plainest_terms(const struct case_lister *lister)
{
	if (lister->first_event && (lister->kinds & BIT(CASE_EVENT)))
		return lister->first_event;
	if (lister->first_field && (lister->kinds & BIT(CASE_ONE)))
		return lister->first_field;
	return lister->first_event ? lister->first_event : lister->first_field;
}

static struct test_case build_on_plainest(const struct case_lister *lister, enum case_kind kind)
{
	const char *terms = plainest_terms(lister);

	return (struct test_case){ .kind = kind, .terms = terms, .sibling_terms = terms };
}

/* "uncore_imc/reads/" and "imc/reads/" both mean every uncore_imc_N. */
static void add_instances(struct case_lister *lister)
{
	const char *name = lister->machine->pmus.at[lister->def->first].name;
	const char *family = arena_copy(lister->arena, name, pmu_family_length(name));
	struct test_case test = build_on_plainest(lister, CASE_INSTANCES);

	/* Where each instance has a definition of its own, the first one speaks for them all. */
	for (size_t i = 0; i < lister->def->first; i++) {
		const char *other = lister->machine->pmus.at[i].name;

		if (pmu_family_length(other) == strlen(family) && startswith(other, family))
			return;
	}
	test.pmu_name = family;
	add_case(lister, test);
	test.pmu_name = startswith(family, "uncore_");
	if (test.pmu_name)
		add_case(lister, test);
}

static void add_cpumask(struct case_lister *lister)
{
	/* A file that is given outright may say anything, whatever CPUs the PMU serves. */
	if (!files_find_any(&lister->def->files, "cpumask"))
		add_case(lister, build_on_plainest(lister, CASE_CPUMASK));
}

/* Only a core PMU tells user from kernel, but a parser must pass the bits on to any. */
static void add_modifiers(struct case_lister *lister)
{
	static const char *const letters[] = { "u", "k", "pp" };
	const size_t count = lister->def->driver.takes_generic ? ARRAY_SIZE(letters) : 1;
	struct test_case test = build_on_plainest(lister, CASE_MODIFIER);

	for (size_t i = 0; i < count; i++) {
		test.modifiers = letters[i];
		add_case(lister, test);
	}
}

/* The new value lacks the old one's lowest bit, so ORing and replacing give different answers. */
static bool add_override_of(struct case_lister *lister, const struct named_event *event)
{
	const struct test_case plain = { .pmu = &lister->machine->pmus.at[lister->def->first],
					 .terms = event->name,
					 .named = event };
	const struct assignments assignments = case_assignments(&plain, lister->arena);

	VEC_EACH(old, &assignments) {
		AUTO_BUF struct buf terms = { 0 };

		if (!old->value || !is_usable(&old->field) || field_width(&old->field) < 2)
			continue;
		buf_puts(&terms, event->name);
		append_term(&terms, &old->field, old->value & 1 ? 2 : 1);
		return add_case(lister, (struct test_case){ .kind = CASE_OVERRIDE,
							    .terms = terms.data,
							    .sibling_terms = event->name });
	}
	return false;
}

static void add_override(struct case_lister *lister)
{
	VEC_EACH(event, &lister->def->catalog.events)
		if (event->state == EVENT_COMPLETE && add_override_of(lister, event))
			return;
}

/* A flag with no value, alone, and before another term, where a parser may lose its place. */
static void add_flag(struct case_lister *lister)
{
	const struct field *flag = NULL;
	const struct field *wider = NULL;

	VEC_EACH(field, &lister->def->catalog.fields)
		if (!flag && is_usable(field) && field_width(field) == 1)
			flag = field;
	if (!flag)
		return;
	VEC_EACH(field, &lister->def->catalog.fields)
		if (!wider && is_usable(field) && field->word == flag->word &&
		    !(field->bits & flag->bits) && field_width(field) > 1)
			wider = field;

	struct test_case test = { .kind = CASE_FLAG,
				  .terms = flag->name,
				  .sibling_terms =
					  arena_printf(lister->arena, "%s=1", flag->name) };

	add_case(lister, test);
	if (wider) {
		test.terms = arena_printf(lister->arena, "%s,%s=1", flag->name, wider->name);
		add_case(lister, test);
	}
}

/* One case for each config word that the PMU has fields in, and config in any case. */
static void add_whole_words(struct case_lister *lister)
{
	for (int word = 0; word < CONFIG_WORDS; word++) {
		bool is_used = word == 0;

		VEC_EACH(field, &lister->def->catalog.fields)
			if (field->bits && field->word == word)
				is_used = true;
		if (is_used)
			add(lister, CASE_CONFIG,
			    arena_printf(lister->arena, "%s=0x1c2", config_names[word]));
	}
}

static size_t add_definition(struct case_lister *lister)
{
	const struct event_catalog *catalog = &lister->def->catalog;
	size_t left_out = 0;

	VEC_EACH(field, &catalog->fields) {
		if (is_usable(field))
			add_field(lister, field);
		else
			left_out++;
	}
	add_decimal(lister);
	add_combinations(lister);
	VEC_EACH(event, &catalog->events) {
		AUTO_BUF struct buf terms = { 0 };

		name_event(lister->def, event, &terms);
		if (!add(lister, kind_of_event(event), terms.data))
			left_out++;
	}
	if (lister->turn == 0)
		return catalog->fields.n + catalog->events.n;

	add_override(lister);
	add_flag(lister);
	add_whole_words(lister);
	if (plainest_terms(lister)) {
		add_instances(lister);
		add_cpumask(lister);
		add_modifiers(lister);
	}
	return left_out;
}

size_t cases_list(const struct machine *machine, uint64_t kinds, struct arena *arena,
		  struct cases *out)
{
	size_t left_out = 0;

	VEC_EACH(def, &machine->defs) {
		struct case_lister lister = {
			.machine = machine, .def = *def, .kinds = kinds, .arena = arena, .out = out
		};

		if ((*def)->instances)
			left_out += add_definition(&lister);
	}
	return left_out;
}

static bool try_control(const struct machine *machine, const struct test_case *of,
			enum case_kind kind, const char *terms, struct arena *arena,
			struct test_case *ret)
{
	*ret = (struct test_case){ .kind = kind, .pmu = of->pmu, .terms = terms };
	return case_solve(machine, arena, ret) &&
	       !config_equal(&ret->answer.config, &of->answer.config);
}

static bool find_field_control(const struct machine *machine, const struct test_case *of,
			       struct arena *arena, struct test_case *ret)
{
	VEC_EACH(field, &of->pmu->def->catalog.fields) {
		AUTO_BUF struct buf one = { 0 };
		AUTO_BUF struct buf other = { 0 };

		if (!is_usable(field))
			continue;
		append_term(&one, field, 1);
		append_term(&other, field, pattern(field));
		if (try_control(machine, of, CASE_ONE, one.data, arena, ret) ||
		    try_control(machine, of, CASE_PATTERN, other.data, arena, ret))
			return true;
	}
	return false;
}

bool case_control(const struct machine *machine, const struct test_case *of, struct arena *arena,
		  struct test_case *ret)
{
	if (of->kind == CASE_TOO_LARGE)
		return try_control(machine, of, CASE_ONE, of->sibling_terms, arena, ret);
	if (find_field_control(machine, of, arena, ret))
		return true;
	VEC_EACH(event, &of->pmu->def->catalog.events) {
		AUTO_BUF struct buf terms = { 0 };

		name_event(of->pmu->def, event, &terms);
		if (try_control(machine, of, kind_of_event(event), terms.data, arena, ret))
			return true;
	}
	return false;
}
