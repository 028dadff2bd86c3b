#include "emu/backing/notices.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"

void notice_once(struct notices *notices, const char *format, ...)
{
	char text[sizeof(struct error)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (map_get(&notices->known, text))
		return;

	char *copy = arena_strdup(&notices->arena, text);

	map_put(&notices->known, copy, copy);
	ARENA_PUSH(&notices->arena, &notices->texts, copy);
}

const char *notices_take(struct notices *notices)
{
	if (notices->taken == notices->texts.n)
		return NULL;
	return notices->texts.at[notices->taken++];
}

void notices_free(struct notices *notices)
{
	map_free(&notices->known);
	arena_free(&notices->arena);
}
