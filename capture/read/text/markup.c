#include "capture/read/text/markup.h"

#include <ctype.h>

#include "base/lines.h"

#define ZERO_WIDTH_SPACE "\xe2\x80\x8b"

/* No replacement is longer than what it replaces. */
static const struct {
	const char *from;
	const char *to;
} replacements[] = {
	{ .from = NO_BREAK_SPACE, .to = " " },
	{ .from = BYTE_ORDER_MARK, .to = "" },
	{ .from = ZERO_WIDTH_SPACE, .to = "" },
	{ .from = "‘", .to = "'" },
	{ .from = "’", .to = "'" },
	{ .from = "“", .to = "\"" },
	{ .from = "”", .to = "\"" },
	{ .from = "–", .to = "-" },
	{ .from = "…", .to = "..." },
	{ .from = "&nbsp;", .to = " " },
	{ .from = "&gt;", .to = ">" },
	{ .from = "&lt;", .to = "<" },
	{ .from = "&quot;", .to = "\"" },
	{ .from = "&amp;", .to = "&" },
	{ .from = "\\_", .to = "_" },
	{ .from = "\\*", .to = "*" },
	{ .from = "<br>", .to = "" },
	{ .from = "<br/>", .to = "" },
	{ .from = "<details>", .to = "" },
	{ .from = "</details>", .to = "" },
	{ .from = "<summary>", .to = "" },
	{ .from = "</summary>", .to = "" },
	{ .from = "<pre><code>", .to = "```" },
	{ .from = "</code></pre>", .to = "```" },
	{ .from = "<pre>", .to = "```" },
	{ .from = "</pre>", .to = "```" },
	{ .from = "<code>", .to = "`" },
	{ .from = "</code>", .to = "`" },
	{ .from = "{code}", .to = "```" },
	{ .from = "{noformat}", .to = "```" },
	{ .from = "{{{", .to = "```" },
	{ .from = "}}}", .to = "```" },
	{ .from = "##[group]Run ", .to = "$ " },
	{ .from = "##[endgroup]", .to = "" },
	{ .from = "[command]", .to = "$ " },
};

/* What follows the terminal's escape sequence at @at, or NULL if there is none. */
static const char *skip_escape(const char *at)
{
	const char *rest = startswith(at, "\033[");

	if (!rest)
		rest = startswith(at, "^[[");
	if (!rest)
		rest = startswith(at, "\033(");
	if (!rest)
		return NULL;
	rest += strspn(rest, DIGITS ";?");
	return *rest ? rest + 1 : rest;
}

/* Copies one character, or the replacement of what starts at @at. Gives what follows. */
static const char *copy_next(const char *at, char **out)
{
	if (!isalnum((unsigned char)*at) && !strchr(" ./:-", *at)) {
		const char *rest = skip_escape(at);

		if (rest)
			return rest;
		for (size_t i = 0; i < ARRAY_SIZE(replacements); i++)
			if (*at == *replacements[i].from &&
			    (rest = startswith(at, replacements[i].from))) {
				*out = mempcpy(*out, replacements[i].to,
					       strlen(replacements[i].to));
				return rest;
			}
	}
	*(*out)++ = *at;
	return at + 1;
}

static void replace_markup(char *line)
{
	char *out = line;

	for (const char *at = line; *at;)
		at = copy_next(at, &out);
	*out = '\0';
}

/* What follows the start of @text that fits @shape, in which 9 stands for a digit; or NULL. */
static char *skip_shape(char *text, const char *shape)
{
	for (; *shape; text++, shape++)
		if (*shape == '9' ? !isdigit((unsigned char)*text) : *text != *shape)
			return NULL;
	return text;
}

/* "2026-01-31T12:00:00.123Z ", "[12:00:00] " and the like. NULL if @text starts otherwise. */
static char *skip_time_stamp(char *text)
{
	char *at = *text == '[' ? text + 1 : text;
	char *after_date = skip_shape(at, "9999-99-99");

	if (after_date && *after_date)
		at = after_date + 1;
	at = skip_shape(at, "99:99:99");
	if (!at)
		return NULL;
	at += strspn(at, DIGITS ".,:+-Z]");
	/* GitLab adds the number of the stream. */
	if (skip_shape(at, " 99O ") || skip_shape(at, " 99E "))
		at += strlen(" 99O");
	if (*at == ' ')
		return at + 1;
	return *at ? NULL : at;
}

static char *skip_log_prefix(char *line)
{
	char *rest = skip_time_stamp(line);
	char *tab = strchr(line, '\t');

	if (rest)
		return rest;
	/* "gh run view --log" names the job and the step first. */
	if (tab && (tab = strchr(tab + 1, '\t')) && (rest = skip_time_stamp(tab + 1)))
		return rest;
	/* "docker build" numbers the step, and gives its time in seconds. */
	if (skip_shape(line, "#9")) {
		char *seconds = line + 1 + strspn(line + 1, DIGITS);

		if (skip_shape(seconds, " 9") && seconds[1 + strspn(seconds + 1, DIGITS)] == '.')
			return seconds + 1 + strspn(seconds + 1, DIGITS ".");
	}
	return line;
}

/* Takes off the marks that stand at both ends of @text, if they do. */
static char *unwrap(char *text, const char *marks)
{
	const size_t length = strlen(marks);
	char *end = startswith(text, marks) ? strstr(text + length, marks) : NULL;

	if (!end || end[length])
		return text;
	*end = '\0';
	return text_trim(text + length);
}

static bool is_elision(const char *text)
{
	static const char *const words[] = {
		"snip", "snipped", "truncated", "cut", "omitted", "etc"
	};
	const char *inner = text + strspn(text, "[(<-. ");
	const size_t length = strspn(inner, LETTERS);

	if (inner[length + strspn(inner + length, "])>-. ")])
		return fits_any("[[(\\<]...*[])\\>]", text);
	if (!length)
		return strstr(text, "..") || strstr(text, ". .");
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (inner > text && length == strlen(words[i]) &&
		    startswith_nocase(inner, words[i]))
			return true;
	return false;
}

static void add_line(struct paste *paste, struct paste_line line, enum line_kind kind,
		     const char *text)
{
	line.kind = (uint8_t)kind;
	line.text = text;
	/* One blank line says as much as many. */
	if (kind != LINE_BLANK || !paste_is(paste, paste->lines.n - 1, LINE_BLANK))
		VEC_PUSH(&paste->lines, line);
}

static void add_text(struct paste *paste, struct paste_line line, char *text)
{
	if (startswith(text, "- ") || startswith(text, "* "))
		text = text_trim(text + 2);
	text = unwrap(unwrap(text, "**"), "`");
	if (!*text)
		add_line(paste, line, LINE_BLANK, "");
	else
		add_line(paste, line, is_elision(text) ? LINE_ELISION : LINE_TEXT, text);
}

/* In chats, a fence may stand on the same line as the text inside it and around it. */
static void add_fenced(struct paste *paste, struct paste_line line, char *text)
{
	char *fence = strstr(text, "```");

	if (startswith(text, "~~~")) {
		add_line(paste, line, LINE_FENCE, "");
		return;
	}
	if (!fence) {
		add_text(paste, line, text);
		return;
	}
	for (; fence; fence = strstr(text, "```")) {
		char *after = fence + strspn(fence, "`");

		*fence = '\0';
		if (*text_trim(text))
			add_text(paste, line, text_trim(text));
		add_line(paste, line, LINE_FENCE, "");
		text = after;
	}
	text = text_trim(text);
	/* A lone word after a fence names the language. */
	if (text[strspn(text, LETTERS "-+")] || streq(text, "lscpu"))
		add_text(paste, line, text);
}

/* Takes off the numbers of "cat -n" and "nl", which count up from 1. */
static char *skip_line_number(char *text, unsigned long *last)
{
	char *end = text;
	const unsigned long number = isdigit((unsigned char)*text) ? strtoul(text, &end, 10) : 0;

	if (*end != '\t' || (number != 1 && number != *last + 1))
		return text;
	*last = number;
	return end + 1;
}

void markup_split_lines(struct paste *paste, char *text)
{
	struct paste_line line = { 0 };
	unsigned long last_number = 0;

	for (char *raw; (raw = line_next(&text));) {
		replace_markup(raw);

		char *unquoted = raw + strspn(raw, ">" SPACES);
		char *unstamped = skip_log_prefix(unquoted);
		char *indented = unstamped + strspn(unstamped, SPACES);
		char *start = skip_line_number(indented, &last_number);

		line.number++;
		line.had_number = start != indented;
		line.indent = (uint16_t)MIN((unquoted - raw) + (indented - unstamped), UINT16_MAX);
		add_fenced(paste, line, text_trim(start));
	}
}
