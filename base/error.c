#include "base/error.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
	LONGEST_WORD = 128
};

void error_write(struct error *err, struct where where, const char *format, ...)
{
	char cause[sizeof(err->text)];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	err->text[0] = '\0';
	err->located = where.file;
	if (where.file && where.line)
		error_append(err, "%s:%u: ", where.file, where.line);
	else if (where.file)
		error_append(err, "%s: ", where.file);
	error_append(err, "%s", cause);
}

void error_append(struct error *err, const char *format, ...)
{
	const size_t used = strlen(err->text);
	va_list args;

	va_start(args, format);
	vsnprintf(err->text + used, sizeof(err->text) - used, format, args);
	va_end(args);
}

void error_append_cause(struct error *err, int number)
{
	error_append(err, ": %s", strerror(number));
}

/* Edits between two words, ignoring case; swapping neighbours is one. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t rows[3][LONGEST_WORD + 1] = { 0 };

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		const size_t *above = rows[(i - 1) % 3];
		size_t *row = rows[i % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			const bool same = tolower((unsigned char)a[i - 1]) ==
					  tolower((unsigned char)b[j - 1]);

			row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + (same ? 0 : 1));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], rows[(i - 2) % 3][j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *known)
{
	const size_t typed = strlen(suggestion->word);
	const size_t length = strlen(known);

	if (typed > LONGEST_WORD || length > LONGEST_WORD)
		return;

	const size_t distance = edit_distance(suggestion->word, typed, known, length);
	/* In a very short word, any slip makes another word. */
	const bool is_short = typed <= 3;
	const size_t allowed = MAX(typed, length) / 3 + (is_short ? 0 : 1);
	const bool is_its_start = !is_short && strncasecmp(suggestion->word, known, typed) == 0;
	const bool near = distance <= allowed || is_its_start;

	if (near && (!suggestion->best || distance < suggestion->distance)) {
		suggestion->best = known;
		suggestion->distance = distance;
	}
}

bool error_suggest(struct error *err, const struct suggestion *suggestion)
{
	if (suggestion->best)
		error_append(err, "; did you mean '%s'?", suggestion->best);
	return suggestion->best;
}
