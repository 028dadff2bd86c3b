#include "capture/read/lines.h"

#include "base/lines.h"

#define ZERO_WIDTH_SPACE "\xe2\x80\x8b"

/* Undoes what web pages and terminals add. */
static void drop_markup(char *line)
{
	char *out = line;

	for (const char *at = line, *next; *at;) {
		if ((next = startswith(at, NO_BREAK_SPACE))) {
			*out++ = ' ';
			at = next;
		} else if ((next = startswith(at, BYTE_ORDER_MARK)
					   ?: startswith(at, ZERO_WIDTH_SPACE))) {
			at = next;
		} else if ((next = startswith(at, "\033["))) {
			at = next + strspn(next, "0123456789;?");
			at += *at != '\0';
		} else {
			*out++ = *at++;
		}
	}
	*out = '\0';
}

static const char *clean(char *line)
{
	drop_markup(line);
	line = text_trim(line + strspn(line, ">" SPACES));

	const size_t length = strlen(line);

	if (length > 2 && line[0] == '`' && line[1] != '`' && line[length - 1] == '`') {
		line[length - 1] = '\0';
		line++;
	}
	return line;
}

struct strings lines_split(const char *data, size_t size, struct arena *arena)
{
	struct strings lines = { 0 };
	char *rest = arena_copy(arena, data, size);

	for (char *line; (line = line_next(&rest));)
		ARENA_PUSH(arena, &lines, clean(line));
	return lines;
}
