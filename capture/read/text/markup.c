#include "capture/read/text/markup.h"

#include <ctype.h>

#include "base/lines.h"
#include "capture/read/text/line_numbers.h"
#include "capture/read/text/log_prefix.h"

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
	{ .from = "<p>", .to = "" },
	{ .from = "</p>", .to = "" },
	{ .from = "<b>", .to = "" },
	{ .from = "</b>", .to = "" },
	{ .from = "<strong>", .to = "" },
	{ .from = "</strong>", .to = "" },
	{ .from = "<details open>", .to = "" },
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
	{ .from = "[code]", .to = "```" },
	{ .from = "[/code]", .to = "```" },
	{ .from = "{code}", .to = "```" },
	{ .from = "{code:", .to = "```" },
	{ .from = "{noformat}", .to = "```" },
	{ .from = "{{{", .to = "```" },
	{ .from = "}}}", .to = "```" },
	{ .from = "##[group]Run ", .to = "$ " },
	{ .from = "##[endgroup]", .to = "" },
	{ .from = "│ File: ", .to = "==> " },
	{ .from = "：", .to = ": " },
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

/* A line, or the label that starts it, may be in bold. */
static char *drop_bold(char *text)
{
	char *end = startswith(text, "**") ? strstr(text + 2, "**") : NULL;

	if (!end)
		return text;
	memmove(end, end + 2, strlen(end + 2) + 1);
	return text_trim(text + 2);
}

/* "...", "[snip]", "(7 more like this)" and the like. */
static bool is_elision(const char *text)
{
	static const char *const words[] = { "snip", "trunc", "cut",  "omit",   "skip",   "etc",
					     "more", "same",  "trim", "repeat", "similar" };
	const char *inner = text + strspn(text, "[(<-. ");

	if (inner == text || strpbrk(text, ":/"))
		return false;
	if (memmem(text, (size_t)(inner - text), "..", 2) || streq(text, ". . ."))
		return true;
	/* perf list has whole sentences in square brackets. */
	if (!strchr("])>-", text[strlen(text) - 1]) ||
	    (*text == '[' && text_count(text, strlen(text), ' ') > 2))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strcasestr(inner, words[i]))
			return true;
	return false;
}

/* Such as more and bat draw around a file's name, and Markdown has below a table's heading. */
static bool is_rule(const char *text)
{
	return strlen(text) >= 3 && !text[strspn(text, "-=:|_ ─┬┼┴")];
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
	text = unwrap(drop_bold(text), "`");
	if (!*text || is_rule(text))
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
	if (text[strspn(text, LETTERS "-+}")] || streq(text, "lscpu"))
		add_text(paste, line, text);
}

/* GitHub Actions prints a step's shell and environment between its command and its output. */
static bool is_step_setting(const char *text, bool is_indented, bool follows_one)
{
	if (startswith(text, "shell: /"))
		return true;
	return follows_one && (streq(text, "env:") || (is_indented && strstr(text, ": ")));
}

void markup_split_lines(struct paste *paste, char *text)
{
	struct paste_line line = { 0 };
	struct line_numbering numbering = { 0 };
	bool is_setting = false;

	for (char *raw; (raw = line_next(&text));) {
		replace_markup(raw);

		char *unquoted = raw + strspn(raw, ">" SPACES);
		char *unstamped = skip_log_prefix(unquoted);
		char *indented = unstamped + strspn(unstamped, SPACES);
		char *start = skip_line_number(&numbering, indented, text);

		line.number++;
		line.had_number = start != indented;
		line.indent = (uint16_t)MIN((unquoted - raw) + (indented - unstamped), UINT16_MAX);
		start = text_trim(start);
		is_setting =
			is_step_setting(start, indented > unstamped || *raw == ' ', is_setting);
		if (!is_setting)
			add_fenced(paste, line, start);
	}
}
