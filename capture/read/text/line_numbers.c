#include "capture/read/text/line_numbers.h"

#include <ctype.h>

#include "base/text.h"

#define BAR "│"

/* The length of the number at the start of @text, with what sets it off; or 0. */
static size_t measure_number(const char *text)
{
	const size_t digits = strspn(text, DIGITS);
	const char *mark = text + digits + strspn(text + digits, " ");

	if (!digits)
		return 0;
	if (startswith(mark, BAR))
		return (size_t)(mark - text) + strlen(BAR);
	if (*mark && strchr(":|\t", *mark))
		return (size_t)(mark - text) + 1;
	return strchr(" \r\n", text[digits]) ? digits : 0;
}

/* Rows of a table may count up too, but they go on with more numbers. */
static bool starts_numbering(const char *line, unsigned long number, const char *following)
{
	const size_t length = measure_number(line);
	const char *text = line + length + strspn(line + length, " \t");
	const char *next = following + strspn(following, "> \t");
	const char *next_text = next + measure_number(next);

	if (number == 1 && (line[length - 1] == '\t' || memchr(line, *BAR, length)))
		return true;
	if (!number || !*text || *text == '-' || isdigit((unsigned char)*text))
		return false;
	return next_text > next && strtoul(next, NULL, 10) == number + 1 &&
	       !strchr("\r\n", next_text[strspn(next_text, " \t")]);
}

char *skip_line_number(struct line_numbering *numbering, char *line, const char *following)
{
	const size_t length = measure_number(line);
	const unsigned long number = length ? strtoul(line, NULL, 10) : 0;
	const bool counts_on = numbering->had_digits && number == numbering->last + 1;

	if (!*line)
		return line;
	if (!length)
		numbering->is_running = false;
	else if (!counts_on)
		numbering->is_running = starts_numbering(line, number, text_or_empty(following));
	numbering->had_digits = length > 0;
	numbering->last = number;
	return numbering->is_running ? line + length : line;
}
