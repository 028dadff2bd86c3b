#include "emu/event/format.h"

#include "base/text.h"

static int parse_bit(const char *text, uint64_t *ret, struct error *err)
{
	if (!parse_digits(text, 10, ret))
		return error_set(err, -EINVAL, "'%.40s' is not the number of a bit", text);
	if (*ret > 63)
		return error_set(err, -ERANGE, "bit %s is out of range (0-63)", text);
	return 0;
}

static int parse_range(char *range, uint64_t *bits, struct error *err)
{
	const char *first = text_trim(strsep(&range, "-"));
	uint64_t low = 0;
	uint64_t high = 0;
	int r = parse_bit(first, &low, err);

	if (r < 0)
		return r;
	r = parse_bit(range ? text_trim(range) : first, &high, err);
	if (r < 0)
		return r;
	if (low > high)
		return error_set(err, -EINVAL, "the range %d-%d runs backwards; write %d-%d",
				 (int)low, (int)high, (int)high, (int)low);
	*bits |= UINT64_MAX >> (63 - high) & UINT64_MAX << low;
	return 0;
}

int field_parse(const char *text, struct field *field, struct error *err)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;
	const char *word = text_trim(strsep(&rest, ":"));
	const int index = config_word(word);
	uint64_t bits = 0;

	field->bits = 0;
	field->word = 0;
	if (index < 0 || !rest)
		return error_set(
			err, -EINVAL,
			"'%.40s' is no format; write config or config1 to config4, a colon and bits, as in config:0-7",
			word);
	while (rest) {
		const int r = parse_range(strsep(&rest, ","), &bits, err);

		if (r < 0)
			return r;
	}
	field->bits = bits;
	field->word = index;
	return 0;
}

void field_print(const struct field *field, struct buf *out)
{
	char separator = ':';

	buf_puts(out, config_names[field->word]);
	for (int bit = 0; bit < 64; bit++) {
		const int low = bit;

		if (!(field->bits & BIT(bit)))
			continue;
		while (bit < 63 && (field->bits & BIT(bit + 1)))
			bit++;
		buf_printf(out, "%c%d", separator, low);
		if (bit > low)
			buf_printf(out, "-%d", bit);
		separator = ',';
	}
}

int field_width(const struct field *field)
{
	return __builtin_popcountll(field->bits);
}

uint64_t field_max(const struct field *field)
{
	if (!field->bits)
		return 0;
	return UINT64_MAX >> (64 - field_width(field));
}

void field_deposit(const struct field *field, uint64_t value, struct config *config)
{
	for (uint64_t bits = field->bits; bits && value; bits &= bits - 1, value >>= 1)
		if (value & 1)
			config->words[field->word] |= bits & -bits;
}

uint64_t field_extract(const struct field *field, const struct config *config)
{
	uint64_t value = 0;
	int position = 0;

	for (uint64_t bits = field->bits; bits; bits &= bits - 1, position++)
		if (config->words[field->word] & bits & -bits)
			value |= BIT(position);
	return value;
}
