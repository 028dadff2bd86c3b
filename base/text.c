#include "base/text.h"

#include <ctype.h>
#include <endian.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>

static const char escape_letters[] = "ntr0\\\"";
static const char escape_bytes[] = "\n\t\r\0\\\"";

const char *startswith(const char *text, const char *prefix)
{
	for (; *prefix; text++, prefix++)
		if (*text != *prefix)
			return NULL;
	return text;
}

static int ascii_lower(char byte)
{
	return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

const char *startswith_nocase(const char *text, const char *prefix)
{
	for (; *prefix; text++, prefix++)
		if (*text != *prefix && ascii_lower(*text) != ascii_lower(*prefix))
			return NULL;
	return text;
}

bool endswith(const char *text, const char *suffix)
{
	const size_t length = strlen(text);
	const size_t tail = strlen(suffix);

	return length >= tail && streq(text + length - tail, suffix);
}

size_t text_count(const char *data, size_t size, char byte)
{
	size_t count = 0;

	for (size_t i = 0; i < size; i++)
		if (data[i] == byte)
			count++;
	return count;
}

char *text_trim(char *text)
{
	while (text_is_space(*text))
		text++;
	for (size_t length = strlen(text); length && text_is_space(text[length - 1]);)
		text[--length] = '\0';
	return text;
}

char *text_next(char **rest, const char *separators)
{
	for (char *piece; (piece = strsep(rest, separators));) {
		piece = text_trim(piece);
		if (*piece)
			return piece;
	}
	return NULL;
}

const char *text_next_word(char **rest)
{
	return text_or_empty(text_next(rest, SPACES));
}

const char *text_rest(char *rest)
{
	return rest ? text_trim(rest) : "";
}

const char *text_or_empty(const char *text)
{
	return text ? text : "";
}

/* 16 for a byte that is no digit. */
static int digit_value(char byte)
{
	const int letter = ascii_lower(byte);

	if (byte >= '0' && byte <= '9')
		return byte - '0';
	if (letter >= 'a' && letter <= 'f')
		return letter - 'a' + 10;
	return 16;
}

bool parse_digits(const char *text, int base, uint64_t *ret)
{
	uint64_t number = 0;

	if (!*text)
		return false;
	for (; *text; text++) {
		const int digit = digit_value(*text);

		if (digit >= base || __builtin_mul_overflow(number, base, &number) ||
		    __builtin_add_overflow(number, digit, &number))
			return false;
	}
	*ret = number;
	return true;
}

bool parse_u64(const char *text, uint64_t *ret)
{
	const char *hex = startswith_nocase(text, "0x");

	if (hex)
		return parse_digits(hex, 16, ret);
	return parse_digits(text, 10, ret);
}

bool parse_i64(const char *text, int64_t *ret)
{
	const bool negative = *text == '-';
	uint64_t size;

	if (!parse_u64(negative ? text + 1 : text, &size) || size > INT64_MAX)
		return false;
	*ret = negative ? -(int64_t)size : (int64_t)size;
	return true;
}

bool parse_double(const char *text, double *ret)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	char *end;

	*ret = strtod_l(text, &end, plain);
	freelocale(plain);
	return end > text && !*end && isfinite(*ret);
}

void size_print(uint64_t bytes, struct buf *out)
{
	static const char *const units[] = { "", "K", "M", "G", "T" };
	size_t unit = 0;

	for (; bytes && bytes % 1024 == 0 && unit + 1 < ARRAY_SIZE(units); unit++)
		bytes /= 1024;
	buf_printf(out, "%" PRIu64 "%s", bytes, units[unit]);
}

void text_quote(struct buf *out, const char *data, size_t size)
{
	buf_putc(out, '"');
	for (size_t i = 0; i < size; i++) {
		const char *special = memchr(escape_bytes, data[i], sizeof(escape_bytes) - 1);

		if (special)
			buf_printf(out, "\\%c", escape_letters[special - escape_bytes]);
		else if (data[i] >= ' ' && data[i] <= '~')
			buf_putc(out, data[i]);
		else
			buf_printf(out, "\\x%02x", (unsigned char)data[i]);
	}
	buf_putc(out, '"');
}

int text_unescape(struct buf *out, const char *text, size_t size, struct error *err)
{
	for (size_t i = 0; i < size; i++) {
		if (text[i] != '\\') {
			buf_putc(out, text[i]);
			continue;
		}

		char tail[4] = { 0 };
		uint64_t byte;

		memcpy(tail, text + i + 1, MIN(size - i - 1, 3));

		const char *letter = tail[0] ? strchr(escape_letters, tail[0]) : NULL;

		if (letter) {
			buf_putc(out, escape_bytes[letter - escape_letters]);
			i++;
		} else if (tail[0] == 'x' && tail[2] && parse_digits(tail + 1, 16, &byte)) {
			buf_putc(out, (char)byte);
			i += 3;
		} else {
			return error_set(err, -EINVAL,
					 "unknown escape '\\%.1s'; write a backslash as '\\\\'",
					 tail);
		}
	}
	return 0;
}

const char *text_closing_quote(const char *text)
{
	for (text++; *text; text++) {
		if (*text == '"')
			return text;
		if (*text == '\\' && text[1])
			text++;
	}
	return NULL;
}

/* The length of the printable UTF-8 character at @bytes, or 0. */
static size_t printable_length(const unsigned char *bytes)
{
	static const uint32_t smallest[] = { 0, 0, 0xa0, 0x800, 0x10000 };

	if (bytes[0] < 0x80)
		return isprint(bytes[0]) || bytes[0] == '\t' || bytes[0] == '\n';
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;

	size_t length = 2;

	if (bytes[0] >= 0xf0)
		length = 4;
	else if (bytes[0] >= 0xe0)
		length = 3;

	uint32_t point = bytes[0] & (0x7fU >> length);

	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (bytes[i] & 0x3fU);
	}
	if (point < smallest[length] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
		return 0;
	return point == 0xfffe || point == 0xffff ? 0 : length;
}

void text_make_safe(struct buf *out, const char *text)
{
	while (*text) {
		const size_t length = printable_length((const unsigned char *)text);

		if (length)
			buf_add(out, text, length);
		else
			buf_printf(out, "\\x%02x", (unsigned char)*text);
		text += MAX(length, 1);
	}
}

uint64_t text_hash(const void *data, size_t size)
{
	const unsigned char *bytes = data;
	uint64_t hash = size;

	for (size_t i = 0; i < size; i += sizeof(hash)) {
		uint64_t word = 0;

		/* A copy of a constant size is a single load. */
		if (size - i >= sizeof(word))
			memcpy(&word, bytes + i, sizeof(word));
		else
			memcpy(&word, bytes + i, size - i);
		hash = (hash ^ le64toh(word)) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 29;
	}
	hash *= UINT64_C(0xbf58476d1ce4e5b9);
	return hash ^ hash >> 32;
}

int text_compare_naturally(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}
