#include "verify/expect.h"

#include "base/io.h"
#include "base/limits.h"
#include "base/lines.h"
#include "base/text.h"
#include "verify/pattern.h"

/* A line is the words before any comment, with one space between them. */
static void add_line(struct expectations *expectations, char *text, struct where where)
{
	struct arena *arena = &expectations->arena;
	struct expectation line = { .where = where };
	AUTO_BUF struct buf pattern = { 0 };
	AUTO_BUF struct buf without_kind = { 0 };
	const char *separator = "";
	bool has_kind = false;

	for (const char *word; (word = text_next(&text, SPACES)) && *word != '#';) {
		buf_printf(&pattern, "%s%s", pattern.size ? " " : "", word);
		if (!has_kind && case_kind_by_name(word, &line.kind)) {
			has_kind = true;
			buf_putc(&without_kind, '*');
			separator = "";
		} else {
			buf_printf(&without_kind, "%s%s", separator, word);
			separator = " ";
		}
	}
	if (!pattern.size)
		return;
	line.pattern = arena_strdup(arena, pattern.data);
	if (has_kind)
		line.pattern_for_kind = arena_strdup(arena, without_kind.data);
	ARENA_PUSH(arena, &expectations->lines, line);
}

int expectations_read(struct expectations *expectations, const char *path, struct error *err)
{
	AUTO_BUF struct buf content = { 0 };
	struct where where = { .file = path };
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

static bool matches(const struct expectation *line, const char *failure, enum case_kind kind)
{
	/* The report calls an event with parameters an event, so that word must excuse it. */
	const bool is_its_kind =
		line->kind == kind || (line->kind == CASE_EVENT && kind == CASE_PARAMETER);

	if (line->pattern_for_kind && is_its_kind &&
	    pattern_occurs(line->pattern_for_kind, failure))
		return true;
	return pattern_occurs(line->pattern, failure);
}

bool expectations_meet(struct expectations *expectations, const char *failure, enum case_kind kind)
{
	bool is_met = false;

	/* Every line that matches is marked, since one that never does draws a warning. */
	VEC_EACH(line, &expectations->lines) {
		if (is_met && line->was_met)
			continue;
		if (matches(line, failure, kind)) {
			line->was_met = true;
			is_met = true;
		}
	}
	return is_met;
}

bool expectation_names_machine(const struct expectation *line, const char *machine)
{
	const char *rest = startswith(line->pattern, machine);

	return rest && *rest == ' ';
}

bool expectations_name_machine(const struct expectations *expectations, const char *machine)
{
	VEC_EACH(line, &expectations->lines)
		if (expectation_names_machine(line, machine))
			return true;
	return false;
}

void expectations_free(struct expectations *expectations)
{
	arena_free(&expectations->arena);
}
