/* Taking text apart, and quoting it. */
#pragma once

#include <string.h>

#include "base/buf.h"
#include "base/error.h"

#define SPACES " \t\r\n\v\f"
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* In a search, most texts differ in their first letter, and a look at it saves the call. */
static inline bool streq(const char *a, const char *b)
{
	return a[0] == b[0] && strcmp(a, b) == 0;
}

/* As streq(), in any letter case. */
static inline bool strcaseeq(const char *a, const char *b)
{
	const int case_bit = 'a' - 'A';

	return (a[0] | case_bit) == (b[0] | case_bit) && strcasecmp(a, b) == 0;
}

/* Whether @byte is one of SPACES. */
static inline bool text_is_space(char byte)
{
	return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* What follows @prefix in @text, or NULL if it does not start so. */
const char *startswith(const char *text, const char *prefix);
/* As startswith(), in any letter case. */
const char *startswith_nocase(const char *text, const char *prefix);
bool endswith(const char *text, const char *suffix);

size_t text_count(const char *data, size_t size, char byte);

/* Cuts the spaces off both ends, in place. */
char *text_trim(char *text);
/* Cuts the next non-empty, trimmed piece off *@rest, in place. NULL after the last. */
char *text_next(char **rest, const char *separators);
/* The same for words with spaces between, but it gives "" after the last. */
const char *text_next_word(char **rest);
/* What those two have left in @rest, trimmed in place. Never NULL. */
const char *text_rest(char *rest);
/* @text, or "" for NULL. */
const char *text_or_empty(const char *text);

/* All of @text is decimal digits, or 0x and hex digits, and fits. A leading 0 is not octal. */
bool parse_u64(const char *text, uint64_t *ret);
/* All of @text is digits of that base, with no prefix, and fits. */
bool parse_digits(const char *text, int base, uint64_t *ret);
/* As parse_u64(), with an optional minus sign. */
bool parse_i64(const char *text, int64_t *ret);

/* All of @text is a finite number with a decimal point, whatever the locale's is. */
bool parse_double(const char *text, double *ret);

/* Appends "96G", or the bytes where no unit divides them. */
void size_print(uint64_t bytes, struct buf *out);

/* Appends @data in double quotes, with C's escapes for all that is not printable ASCII. */
void text_quote(struct buf *out, const char *data, size_t size);
/* Appends the @size bytes of @text with their escapes resolved. */
int text_unescape(struct buf *out, const char *text, size_t size, struct error *err);
/* @text starts with a double quote: the address of the one that closes it, or NULL. */
const char *text_closing_quote(const char *text);

/*
 * Appends @text so that it can't steer a terminal or break a JSON or XML file: control characters
 * other than tab and newline, and bytes that are not UTF-8, become \xHH.
 */
void text_make_safe(struct buf *out, const char *text);

uint64_t text_hash(const void *data, size_t size);
/* For qsort() on an array of strings: "cpu2" comes before "cpu10". */
int text_compare_naturally(const void *a, const void *b);
