#include "verify/pattern.h"

#include <fnmatch.h>

#include "base/io.h"
#include "base/limits.h"
#include "base/lines.h"
#include "base/text.h"

bool pattern_occurs(const char *pattern, const char *text)
{
	if (!strpbrk(pattern, "*?[\\"))
		return strstr(text, pattern);

	AUTO_FREE char *anywhere = xasprintf("*%s*", pattern);

	return fnmatch(anywhere, text, 0) == 0;
}

void pattern_quote(struct buf *out, const char *text)
{
	for (; *text; text++) {
		const bool is_odd_space = strchr(SPACES, *text) && (*text != ' ' || text[1] == ' ');

		if (strchr("*?[\\#", *text))
			buf_putc(out, '\\');
		buf_putc(out, is_odd_space ? '?' : *text);
	}
}

/* The words before any comment, with one space between them. */
static void add_line(struct expectations *expectations, char *line, struct where where)
{
	AUTO_BUF struct buf pattern = { 0 };

	for (const char *word; (word = text_next(&line, SPACES)) && *word != '#';)
		buf_printf(&pattern, "%s%s", pattern.size ? " " : "", word);
	if (pattern.size)
		ARENA_PUSH(&expectations->arena, &expectations->lines,
			   (struct expectation){ arena_strdup(&expectations->arena, pattern.data),
						 where, false });
}

int expectations_read(struct expectations *expectations, const char *path, struct error *err)
{
	AUTO_BUF struct buf content = { 0 };
	struct where where = { path, 0 };
	const int r = io_read_file(path, MAX_PROFILE_SIZE, &content, err);
	const char *text = buf_text(&content);

	if (r < 0)
		return r;
	if (strlen(text) != content.size)
		return error_at(err, where, -EINVAL,
				"it holds NUL bytes, as UTF-16 does; save it as UTF-8");
	if (content.size == 0)
		return 0;

	char *rest = content.data;

	if (startswith(rest, BYTE_ORDER_MARK))
		rest += strlen(BYTE_ORDER_MARK);
	for (char *line; (line = line_next(&rest));) {
		where.line++;
		add_line(expectations, line, where);
	}
	return 0;
}

bool expectations_meet(struct expectations *expectations, const char *failure)
{
	bool met = false;

	VEC_EACH(line, &expectations->lines)
		if (!(met && line->was_met) && pattern_occurs(line->pattern, failure))
			met = line->was_met = true;
	return met;
}

void expectations_free(struct expectations *expectations)
{
	arena_free(&expectations->arena);
}
