#include "verify/diagnose.h"

#include "base/text.h"

const struct fault_text fault_texts[FAULTS] = {
	[FAULT_NONE] = { "none", "" },
	[FAULT_NOTHING_OPENED] = { "nothing-opened", "the program gave no attr for this PMU" },
	[FAULT_WRONG_INSTANCE] = { "wrong-instance", "it went to another instance of the PMU" },
	[FAULT_WRONG_TYPE] = { "wrong-type", "it went to another PMU" },
	[FAULT_FIRST_RANGE] = { "first-range", "only the first range of a split field was used" },
	[FAULT_RANGE_ORDER] = { "range-order", "a split field was filled from its last range" },
	[FAULT_TRUNCATION] = { "truncation", "a value lost its high bits" },
	[FAULT_OVERFLOW] = { "overflow", "a value that does not fit its field was accepted" },
	[FAULT_DECIMAL_AS_HEX] = { "decimal-as-hex", "a decimal number was read as hex" },
	[FAULT_CONFIG1_IGNORED] = { "config1-ignored", "config1 was left at zero" },
	[FAULT_CONFIG2_IGNORED] = { "config2-ignored", "config2 was left at zero" },
	[FAULT_CONFIG3_IGNORED] = { "config3-ignored", "config3 was left at zero" },
	[FAULT_CONFIG4_IGNORED] = { "config4-ignored", "config4 was left at zero" },
	[FAULT_WRONG_WORD] = { "wrong-word", "the right bits went to another config word" },
	[FAULT_OVERWRITTEN] = { "overwritten",
				"a term cleared the bits of another; they are ORed" },
	[FAULT_EXTRA_BITS] = { "extra-bits", "bits are set that no term asks for" },
	[FAULT_WRONG_BITS] = { "wrong-bits", "the config words differ" },
	[FAULT_CRASH] = { "crash", "a signal ended the program" },
	[FAULT_TIMEOUT] = { "timeout", "the program was still running at the time limit" },
};

static const struct config no_bits;

static bool openings_have(const struct openings *openings, const struct opening *opening)
{
	for (size_t i = 0; i < openings->n; i++)
		if (openings->at[i].type == opening->type &&
		    config_equal(&openings->at[i].config, &opening->config))
			return true;
	return false;
}

void openings_add(struct openings *openings, const struct opening *opening)
{
	if (openings_have(openings, opening))
		return;
	openings->n = MIN(openings->n + 1, MOST_OPENINGS);
	openings->at[openings->n - 1] = *opening;
}

void openings_drop_probes(struct openings *openings, const struct test_case *control,
			  const struct openings *others)
{
	size_t kept = 0;

	if (!openings_have(others, &(struct opening){ control->type, control->config }))
		return;
	for (size_t i = 0; i < openings->n; i++)
		if (config_equal(&openings->at[i].config, &control->config) ||
		    !openings_have(others, &openings->at[i]))
			openings->at[kept++] = openings->at[i];
	openings->n = kept;
}

/* Each of these deposits one value as a parser with that mistake would. */
typedef void (*mistake_fn)(const struct assignment *assignment, struct config *config);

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

static enum fault find_mistake(const struct test_case *test, const struct config *actual)
{
	static const struct {
		mistake_fn deposit;
		enum fault fault;
	} mistakes[] = {
		{ fill_first_range, FAULT_FIRST_RANGE },
		{ shift_to_first_range, FAULT_FIRST_RANGE },
		{ fill_from_last_range, FAULT_RANGE_ORDER },
		{ cut_value, FAULT_TRUNCATION },
		{ cut_word, FAULT_TRUNCATION },
		{ read_as_hex, FAULT_DECIMAL_AS_HEX },
		{ use_first_word, FAULT_WRONG_WORD },
		{ overwrite, FAULT_OVERWRITTEN },
	};
	AUTO_ARENA struct arena arena = { 0 };
	const struct assignments assignments = case_assignments(test, &arena);

	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++) {
		struct config config = { 0 };

		VEC_EACH(assignment, &assignments)
			mistakes[i].deposit(assignment, &config);
		if (config_equal(&config, actual))
			return mistakes[i].fault;
	}
	return FAULT_NONE;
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

static enum fault diagnose(const struct machine *machine, const struct test_case *test,
			   const struct opening *opening)
{
	const struct pmu *pmu = machine_find_type(machine, (uint32_t)opening->type);
	const int ignored = ignored_word(&test->config, &opening->config);
	uint64_t missing = 0;

	if (test->kind == CASE_TOO_LARGE)
		return config_equal(&opening->config, &no_bits) ? FAULT_TRUNCATION : FAULT_OVERFLOW;
	if (opening->type != test->type)
		return pmu && pmu->def == test->pmu->def ? FAULT_WRONG_INSTANCE : FAULT_WRONG_TYPE;
	if (ignored)
		return (enum fault)(FAULT_CONFIG1_IGNORED + ignored - 1);
	for (int word = 0; word < CONFIG_WORDS; word++)
		missing |= test->config.words[word] & ~opening->config.words[word];
	return find_mistake(test, &opening->config)
		       ?: (missing ? FAULT_WRONG_BITS : FAULT_EXTRA_BITS);
}

/* For "cpu/instructions/", the generic event of that name is as right as the file's terms. */
static bool is_generic_twin(const struct machine *machine, const struct test_case *test,
			    const struct opening *opening)
{
	const uint64_t extended_type = opening->config.words[0] >> 32;
	struct generic_id id;

	if (test->kind != CASE_EVENT || !test->pmu->def->driver.takes_generic ||
	    !generic_by_name(test->terms, &id) || !type_is_generic(id.type) ||
	    opening->type != id.type || (uint32_t)opening->config.words[0] != id.config)
		return false;

	const struct pmu *usual = machine_find_type(machine, PERF_TYPE_RAW);

	return extended_type ? extended_type == test->type : !usual || usual == test->pmu;
}

/* The types that programs probe with, and that no parser reads from a PMU's "type". */
static bool is_fixed_type(uint64_t type)
{
	return type < PERF_TYPE_MAX && type != PERF_TYPE_RAW;
}

/* How likely it is that a wrong opening was meant for the case. 0: it was not. */
static int relevance(const struct test_case *test, const struct opening *opening)
{
	const bool has_bits = config_equal(&opening->config, &test->config) &&
			      !config_equal(&test->config, &no_bits);

	if (opening->type == test->type)
		return 3;
	if (has_bits && !is_fixed_type(opening->type))
		return 4;
	if (has_bits && opening->type == PERF_TYPE_HARDWARE)
		return 1;
	return is_fixed_type(opening->type) ? 0 : 2;
}

struct finding judge_case(const struct machine *machine, const struct test_case *test,
			  const struct openings *openings)
{
	const bool must_open = test->kind != CASE_TOO_LARGE;
	const struct opening *suspect = NULL;
	bool is_right = false;

	for (const struct opening *at = openings->at; at < openings->at + openings->n; at++)
		if (must_open &&
		    ((at->type == test->type && config_equal(&at->config, &test->config)) ||
		     is_generic_twin(machine, test, at)))
			is_right = true;
		else if (relevance(test, at) >= (suspect ? relevance(test, suspect) : 1))
			suspect = at;

	/* A program may add events, such as a group's leader, but not this one on a second PMU. */
	if (is_right && (!suspect || relevance(test, suspect) < 4))
		return (struct finding){ .fault = FAULT_NONE };
	if (!suspect)
		return (struct finding){ .fault = must_open ? FAULT_NOTHING_OPENED : FAULT_NONE };
	return (struct finding){ diagnose(machine, test, suspect), true, *suspect };
}
