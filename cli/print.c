#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"

static PRINTF_LIKE(4, 0) void print_safely(FILE *stream, const char *before, const char *after,
					   const char *format, va_list args)
{
	AUTO_BUF struct buf safe = { 0 };
	AUTO_FREE char *text = xvasprintf(format, args);

	buf_puts(&safe, before);
	text_make_safe(&safe, text);
	buf_puts(&safe, after);
	fputs(buf_text(&safe), stream);
}

void print(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_safely(stdout, "", "", format, args);
	va_end(args);
}

void print_json(struct json_object *object)
{
	const char *text = json_object_to_json_string_ext(
		object,
		JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);

	if (!text)
		out_of_memory();
	puts(text);
}

static PRINTF_LIKE(2, 3) void complain(const char *before, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_safely(stderr, before, "\n", format, args);
	va_end(args);
}

void notice(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_safely(stderr, "pmufs: ", "\n", format, args);
	va_end(args);
}

/* A line that starts with "file:line:" lets an editor jump there. */
int fail(const struct error *err)
{
	complain(err->located ? "" : "pmufs: ", "%s", err->text);
	return EXIT_USAGE;
}

int fail_usage(const struct command *command, const char *format, ...)
{
	AUTO_FREE char *usage = xasprintf("\nusage: pmufs %s %s\n", command->name, command->usage);
	va_list args;

	va_start(args, format);
	print_safely(stderr, "pmufs: ", usage, format, args);
	va_end(args);
	return EXIT_USAGE;
}
