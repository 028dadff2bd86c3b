#include "verify/diagnose.h"

#include "base/text.h"

const struct mistake_text mistake_texts[MISTAKES] = {
	[MISTAKE_NONE] = { "none", "" },
	[MISTAKE_NOTHING_OPENED] = { "nothing-opened", "the program gave no attr for this PMU" },
	[MISTAKE_WRONG_INSTANCE] = { "wrong-instance", "it went to another instance of the PMU" },
	[MISTAKE_WRONG_TYPE] = { "wrong-type", "it went to another PMU" },
	[MISTAKE_FIRST_RANGE] = { "first-range", "only the first range of a split field was used" },
	[MISTAKE_RANGE_ORDER] = { "range-order", "a split field was filled from its last range" },
	[MISTAKE_TRUNCATION] = { "truncation", "a value lost its high bits" },
	[MISTAKE_OVERFLOW] = { "overflow", "a value that does not fit its field was accepted" },
	[MISTAKE_DECIMAL_AS_HEX] = { "decimal-as-hex", "a decimal number was read as hex" },
	[MISTAKE_CONFIG1_IGNORED] = { "config1-ignored", "config1 was left at zero" },
	[MISTAKE_CONFIG2_IGNORED] = { "config2-ignored", "config2 was left at zero" },
	[MISTAKE_CONFIG3_IGNORED] = { "config3-ignored", "config3 was left at zero" },
	[MISTAKE_CONFIG4_IGNORED] = { "config4-ignored", "config4 was left at zero" },
	[MISTAKE_WRONG_WORD] = { "wrong-word", "the right bits went to another config word" },
	[MISTAKE_OVERWRITTEN] = { "overwritten",
				  "a term cleared the bits of another; they are ORed" },
	[MISTAKE_EXTRA_BITS] = { "extra-bits", "bits are set that no term asks for" },
	[MISTAKE_WRONG_BITS] = { "wrong-bits", "the config words differ" },
	[MISTAKE_CRASH] = { "crash", "a signal ended the program" },
	[MISTAKE_TIMEOUT] = { "timeout", "the program was still running at the time limit" },
};

static const struct config no_bits;

static bool seen_attrs_have(const struct seen_attrs *seen, const struct seen_attr *attr)
{
	for (size_t i = 0; i < seen->n; i++)
		if (seen->at[i].type == attr->type &&
		    config_equal(&seen->at[i].config, &attr->config))
			return true;
	return false;
}

void seen_attrs_add(struct seen_attrs *seen, const struct seen_attr *attr)
{
	if (seen_attrs_have(seen, attr))
		return;
	seen->n = MIN(seen->n + 1, MOST_SEEN_ATTRS);
	seen->at[seen->n - 1] = *attr;
}

void seen_attrs_drop_probes(struct seen_attrs *seen, const struct test_case *control,
			    const struct seen_attrs *others)
{
	size_t kept = 0;

	if (!seen_attrs_have(others, &(struct seen_attr){ control->type, control->config }))
		return;
	for (size_t i = 0; i < seen->n; i++)
		if (config_equal(&seen->at[i].config, &control->config) ||
		    !seen_attrs_have(others, &seen->at[i]))
			seen->at[kept++] = seen->at[i];
	seen->n = kept;
}

/* Each of these deposits one value as a parser with that mistake would. */
typedef void (*deposit_fn)(const struct assignment *assignment, struct config *config);

static uint64_t first_range(uint64_t bits)
{
	return bits & ~(bits + (bits & -bits));
}

static void fill_first_range(const struct assignment *a, struct config *config)
{
	const struct field first = { .bits = first_range(a->field.bits), .word = a->field.word };

	field_deposit(&first, a->value, config);
}

static void shift_to_first_range(const struct assignment *a, struct config *config)
{
	config->words[a->field.word] |= a->value << __builtin_ctzll(a->field.bits);
}

static void fill_from_last_range(const struct assignment *a, struct config *config)
{
	struct field rest = a->field;

	while (rest.bits) {
		const struct field range = { .bits = first_range(rest.bits), .word = rest.word };

		rest.bits &= ~range.bits;
		field_deposit(&range, a->value >> field_width(&rest), config);
	}
}

static void cut_value(const struct assignment *a, struct config *config)
{
	field_deposit(&a->field, (uint32_t)a->value, config);
}

static void cut_word(const struct assignment *a, struct config *config)
{
	field_deposit(&a->field, a->value, config);
	config->words[a->field.word] &= UINT32_MAX;
}

static void read_as_hex(const struct assignment *a, struct config *config)
{
	field_deposit(&a->field, strtoull(a->text, NULL, 16), config);
}

static void use_first_word(const struct assignment *a, struct config *config)
{
	field_deposit(&(struct field){ .bits = a->field.bits }, a->value, config);
}

static void overwrite(const struct assignment *a, struct config *config)
{
	config->words[a->field.word] &= ~a->field.bits;
	field_deposit(&a->field, a->value, config);
}

static enum mistake find_mistake(const struct test_case *test, const struct config *actual)
{
	static const struct {
		deposit_fn deposit;
		enum mistake mistake;
	} mistakes[] = {
		{ fill_first_range, MISTAKE_FIRST_RANGE },
		{ shift_to_first_range, MISTAKE_FIRST_RANGE },
		{ fill_from_last_range, MISTAKE_RANGE_ORDER },
		{ cut_value, MISTAKE_TRUNCATION },
		{ cut_word, MISTAKE_TRUNCATION },
		{ read_as_hex, MISTAKE_DECIMAL_AS_HEX },
		{ use_first_word, MISTAKE_WRONG_WORD },
		{ overwrite, MISTAKE_OVERWRITTEN },
	};
	AUTO_ARENA struct arena arena = { 0 };
	const struct assignments assignments = case_assignments(test, &arena);

	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++) {
		struct config config = { 0 };

		VEC_EACH(assignment, &assignments)
			mistakes[i].deposit(assignment, &config);
		if (config_equal(&config, actual))
			return mistakes[i].mistake;
	}
	return MISTAKE_NONE;
}

/* The lowest word past config that was left at zero, if nothing else differs; or 0. */
static int ignored_word(const struct config *wanted, const struct config *actual)
{
	int lowest = 0;

	for (int word = CONFIG_WORDS - 1; word >= 0; word--) {
		if (actual->words[word] == wanted->words[word])
			continue;
		if (actual->words[word])
			return 0;
		lowest = word;
	}
	return lowest;
}

static enum mistake name_mistake(const struct machine *machine, const struct test_case *test,
				 const struct seen_attr *attr)
{
	const struct pmu *pmu = machine_find_type(machine, (uint32_t)attr->type);
	const int ignored = ignored_word(&test->config, &attr->config);
	uint64_t missing = 0;

	if (test->kind == CASE_TOO_LARGE)
		return config_equal(&attr->config, &no_bits) ? MISTAKE_TRUNCATION
							     : MISTAKE_OVERFLOW;
	if (attr->type != test->type)
		return pmu && pmu->def == test->pmu->def ? MISTAKE_WRONG_INSTANCE
							 : MISTAKE_WRONG_TYPE;
	if (ignored)
		return (enum mistake)(MISTAKE_CONFIG1_IGNORED + ignored - 1);
	for (int word = 0; word < CONFIG_WORDS; word++)
		missing |= test->config.words[word] & ~attr->config.words[word];
	return find_mistake(test, &attr->config)
		       ?: (missing ? MISTAKE_WRONG_BITS : MISTAKE_EXTRA_BITS);
}

/* For "cpu/instructions/", the generic event of that name is as right as the file's terms. */
static bool is_generic_equivalent(const struct machine *machine, const struct test_case *test,
				  const struct seen_attr *attr)
{
	const uint64_t extended_type = attr->config.words[0] >> 32;
	struct generic_id id;

	if (test->kind != CASE_EVENT || !test->pmu->def->driver.takes_generic ||
	    !generic_by_name(test->terms, &id) || !type_is_generic(id.type) ||
	    attr->type != id.type || (uint32_t)attr->config.words[0] != id.config)
		return false;

	const struct pmu *usual = machine_find_type(machine, PERF_TYPE_RAW);

	return extended_type ? extended_type == test->type : !usual || usual == test->pmu;
}

/* The types that programs probe with, and that no parser reads from a PMU's "type". */
static bool is_fixed_type(uint64_t type)
{
	return type < PERF_TYPE_MAX && type != PERF_TYPE_RAW;
}

/* How likely it is that a wrong attr was meant for the case. 0: it was not. */
static int relevance(const struct test_case *test, const struct seen_attr *attr)
{
	const bool has_bits = config_equal(&attr->config, &test->config) &&
			      !config_equal(&test->config, &no_bits);

	if (attr->type == test->type)
		return 3;
	if (has_bits && !is_fixed_type(attr->type))
		return 4;
	if (has_bits && attr->type == PERF_TYPE_HARDWARE)
		return 1;
	return is_fixed_type(attr->type) ? 0 : 2;
}

struct diagnosis diagnose(const struct machine *machine, const struct test_case *test,
			  const struct seen_attrs *seen)
{
	const bool must_open = test->kind != CASE_TOO_LARGE;
	const struct seen_attr *suspect = NULL;
	bool is_right = false;

	for (const struct seen_attr *at = seen->at; at < seen->at + seen->n; at++)
		if (must_open &&
		    ((at->type == test->type && config_equal(&at->config, &test->config)) ||
		     is_generic_equivalent(machine, test, at)))
			is_right = true;
		else if (relevance(test, at) >= (suspect ? relevance(test, suspect) : 1))
			suspect = at;

	/* A program may add events, such as a group's leader, but not this one on a second PMU. */
	if (is_right && (!suspect || relevance(test, suspect) < 4))
		return (struct diagnosis){ .mistake = MISTAKE_NONE };
	if (!suspect)
		return (struct diagnosis){ .mistake = must_open ? MISTAKE_NOTHING_OPENED
								: MISTAKE_NONE };
	return (struct diagnosis){ name_mistake(machine, test, suspect), true, *suspect };
}
