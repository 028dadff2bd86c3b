#include "capture/read/text/log_prefix.h"

#include <ctype.h>

#include "base/text.h"

/* In a shape, 9 stands for a digit, _ for a digit or a space, and a for a letter. */
static bool fits_shape(char shape, char c)
{
	if (shape == '9')
		return isdigit((unsigned char)c);
	if (shape == '_')
		return c == ' ' || isdigit((unsigned char)c);
	if (shape == 'a')
		return isalpha((unsigned char)c);
	return c == shape;
}

/* What follows the start of @text that fits @shape, or NULL. */
static char *skip_shape(char *text, const char *shape)
{
	for (; *shape; text++, shape++)
		if (!fits_shape(*shape, *text))
			return NULL;
	return text;
}

/* What follows the first of @shapes that fits, or @text. The list ends in NULL. */
static char *skip_any_shape(char *text, const char *const *shapes)
{
	for (; *shapes; shapes++)
		if (skip_shape(text, *shapes))
			return skip_shape(text, *shapes);
	return text;
}

/* A prefix ends at a space, or with its line. */
static char *skip_end(char *at)
{
	if (*at == ' ' || *at == '\t')
		return at + 1;
	return *at ? NULL : at;
}

/* In the system's log, "HOST PROGRAM[PID]: " follows the time. */
static char *skip_sender(char *text)
{
	char *program = strchr(text, ' ');
	char *end = program ? program + 1 + strcspn(program + 1, " ") : NULL;

	if (!end || end[-1] != ':' || (end[-2] != ']' && !startswith(program, " kernel:")))
		return text;
	return skip_end(end);
}

/* "2026-01-31T12:00:00.123Z ", "[12:00:00] " and the like. NULL if @text starts otherwise. */
static char *skip_time_of_day(char *text)
{
	static const char *const dates[] = { "9999-99-99T", "9999-99-99 ",       "9999/99/99 ",
					     "aaa _9 ",     "aaa, 99 aaa 9999 ", "aaa aaa _9 ",
					     NULL };
	/* A zone, a year, or GitLab's number of the stream. */
	static const char *const suffixes[] = { " GMT", " UTC", " 9999]", " 99O", " 99E", NULL };
	static const char *const levels[] = { "INFO ",   "INFO: ",   "[INFO] ", "DEBUG ",
					      "DEBUG: ", "[DEBUG] ", NULL };
	char *at = skip_shape(skip_any_shape(*text == '[' ? text + 1 : text, dates), "99:99:99");

	if (!at)
		return NULL;
	at = skip_end(skip_any_shape(at + strspn(at, DIGITS ".,:+-Z]"), suffixes));
	return at ? skip_any_shape(skip_sender(at), levels) : NULL;
}

/* "[   12.345678] " or "[  13s] ". NULL if @text starts otherwise. */
static char *skip_seconds(char *text)
{
	if (*text != '[')
		return NULL;

	char *number = text + 1 + strspn(text + 1, " ");
	char *end = number + strspn(number, DIGITS ".s");

	if (!isdigit((unsigned char)*number) || *end != ']')
		return NULL;
	return skip_end(end + 1);
}

/* "gh run view --log" names the job and the step before the time. */
static char *skip_job_and_step(char *line)
{
	char *tab = strchr(line, '\t');

	if (tab)
		tab = strchr(tab + 1, '\t');
	return tab ? skip_time_of_day(tab + 1) : NULL;
}

/* "docker build" numbers the step, and gives its time in seconds: "#12 0.345 ". */
static char *skip_build_step(char *line)
{
	if (!skip_shape(line, "#9"))
		return NULL;

	char *seconds = line + 1 + strspn(line + 1, DIGITS);

	if (!skip_shape(seconds, " 9") || seconds[1 + strspn(seconds + 1, DIGITS)] != '.')
		return NULL;
	return seconds + 1 + strspn(seconds + 1, DIGITS ".");
}

/* "docker compose" names the container: "web-1  | ". */
static char *skip_container(char *line)
{
	char *end = line + strspn(line, LETTERS DIGITS "_-");
	char *bar = end + strspn(end, " ");

	if (end - line < 3 || !strchr("_-", end[-2]) || !isdigit((unsigned char)end[-1]) ||
	    bar == end || *bar != '|')
		return NULL;
	return skip_end(bar + 1);
}

char *skip_log_prefix(char *line)
{
	static char *(*const kinds[])(char *line) = { skip_job_and_step, skip_container,
						      skip_time_of_day, skip_build_step,
						      skip_seconds };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		char *rest = kinds[i](line);

		if (rest)
			line = rest;
	}
	return line;
}
