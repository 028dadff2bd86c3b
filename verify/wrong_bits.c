#include "verify/wrong_bits.h"

/* Each of these deposits one value as a parser with that mistake would. */
typedef void (*deposit_fn)(const struct assignment *assignment, struct config *config);

/* Adding the lowest set bit carries through the first run of ones, and clears it. */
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
		{ .deposit = fill_first_range, .mistake = MISTAKE_FIRST_RANGE },
		{ .deposit = shift_to_first_range, .mistake = MISTAKE_FIRST_RANGE },
		{ .deposit = fill_from_last_range, .mistake = MISTAKE_RANGE_ORDER },
		{ .deposit = cut_value, .mistake = MISTAKE_TRUNCATION },
		{ .deposit = cut_word, .mistake = MISTAKE_TRUNCATION },
		{ .deposit = read_as_hex, .mistake = MISTAKE_DECIMAL_AS_HEX },
		{ .deposit = use_first_word, .mistake = MISTAKE_WRONG_WORD },
		{ .deposit = overwrite, .mistake = MISTAKE_OVERWRITTEN },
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

enum mistake wrong_bits_mistake(const struct test_case *test, const struct config *actual)
{
	const struct config *wanted = &test->answer.config;
	const int ignored = ignored_word(wanted, actual);

	if (ignored)
		return (enum mistake)(MISTAKE_CONFIG1_IGNORED + ignored - 1);

	const enum mistake known = find_mistake(test, actual);

	if (known != MISTAKE_NONE)
		return known;
	for (int word = 0; word < CONFIG_WORDS; word++)
		if (wanted->words[word] & ~actual->words[word])
			return MISTAKE_WRONG_BITS;
	return MISTAKE_EXTRA_BITS;
}
