#include "capture/read/text/prompts.h"

#include "capture/read/text/command_line.h"

enum {
	MAX_PROMPT = 200,
	SHORTEST_GLUED_PROMPT = 4,
};

/* The words between a command and its output, where a sentence has both. */
static const char *const connectives[] = { "gives",   "shows", "prints", "returns", "outputs",
					   "reports", "says",  "is",     "output",  "result",
					   "->",      "=>",    "=",      "→" };

struct prompt_finder {
	struct paste *paste;
	struct shell_state shell;
	struct typed_command *current; /* The one whose output the next line may be. */
	bool has_output;
	const char *prompt; /* The last one, which is not terminated. */
	size_t prompt_length;
};

/* Fancy prompts start with a symbol, such as "❯" or "➜". So do the branches that tree draws. */
static bool starts_with_symbol(const char *line)
{
	return (unsigned char)*line >= 0x80 && !strstr(line, "── ");
}

/* Whether the sign at @sign ends a prompt, whatever command follows it. */
static bool ends_prompt(const char *line, const char *sign)
{
	const size_t length = (size_t)(sign - line);
	const bool is_one_word = !memchr(line, ' ', length) || (*line == '[' && sign[-1] == ']');

	if (sign[1] && sign[1] != ' ')
		return false;
	if (*sign == '$' || (*sign == '#' && memchr(line, '@', length)))
		return is_one_word;
	return !sign[1] && *sign != '>' && (sign == line || memchr(line, '@', length));
}

/* What was typed, if @line has a prompt, is a bare command, or quotes one in prose; else NULL. */
static const char *find_typed(const char *line)
{
	const bool is_fancy = starts_with_symbol(line);
	const char *label = strstr(line, "utput of ");

	if (starts_with_tool(line))
		return line;
	if (label && starts_with_tool(label + strlen("utput of ")))
		return label + strlen("utput of ");
	for (const char *at = line; *at && at - line < MAX_PROMPT; at++) {
		const bool is_sign = strchr("$#%>", *at) || (*at == '+' && at - line < 3);
		const bool is_symbol = (unsigned char)*at >= 0x80;

		if (!is_sign && !is_symbol && *at != '`' && !(is_fancy && *at == ' '))
			continue;

		const char *typed = at + 1 + strspn(at + 1, " ");

		if (is_symbol && strstr(line, "── "))
			return NULL;
		if (starts_with_tool(typed) || (is_sign && ends_prompt(line, at)))
			return typed;
	}
	return startswith(line, "❯");
}

/* A prompt often shows the working directory. */
static void read_directory(struct prompt_finder *finder, const char *line, const char *typed)
{
	AUTO_FREE char *prompt = xstrndup(line, (size_t)(typed - line));
	char *path = strpbrk(prompt, "~/");

	if (!path || strchr(prompt, '`'))
		return;
	path[strcspn(path, "$#%>] ")] = '\0';
	/* Some shells shorten it, as in "/s/d/cpu". */
	if (!startswith(path, "/s/"))
		finder->shell.directory = shown_files_locate(&finder->paste->shown, NULL, path);
}

/* What follows the colon or the connectives that @text starts with; NULL if it has none. */
static const char *skip_connectives(const char *text)
{
	const char *at = text + strspn(text, ": ");
	bool has_some = memchr(text, ':', (size_t)(at - text));

	for (size_t i = 0; i < ARRAY_SIZE(connectives); i++) {
		const char *rest = startswith_nocase(at, connectives[i]);

		if (rest && strchr(": ", *rest)) {
			at = rest + strspn(rest, ": ");
			has_some = true;
		}
	}
	return has_some ? at : NULL;
}

/* Where the command ends. *@output gets what the line goes on to give as its output, or NULL. */
static const char *find_end(const char *typed, const char **output)
{
	const char *end = typed + strcspn(typed, "`");

	*output = NULL;
	for (const char *at = typed; at < end && !strchr("|;'\"", *at); at++) {
		/* A prompt's right part, such as the time, stands far off. */
		if (startswith(at, "     "))
			return at;
		if (*at == ' ' ? at[1] != ' ' : *at == ':' && strchr(" ", at[1]))
			*output = skip_connectives(at);
		if (*output)
			return at;
	}
	if (*end)
		*output = skip_connectives(end + strspn(end, "`*"));
	return end;
}

static const char *skip_number(const char *text)
{
	const char *rest = text + strspn(text, DIGITS);

	if (rest == text || (*rest && !strchr(" \t:", *rest)))
		return text;
	return rest + strspn(rest, " \t:");
}

static void give_output(struct typed_command *command, struct paste_line *line)
{
	line->command = command;
	for (; command; command = command->next) {
		if (line->kind == LINE_ELISION)
			command->is_filtered = true;
		if (line->kind == LINE_TEXT && command->is_numbered && !command->next &&
		    !line->had_number) {
			line->text = skip_number(line->text);
			if (!*line->text)
				line->kind = LINE_BLANK;
		}
	}
}

static void add_line(struct prompt_finder *finder, struct paste_line line)
{
	give_output(finder->current, &line);
	VEC_PUSH(&finder->paste->lines, line);
}

/* Adds a part of a command's line as a line of output. */
static void add_part(struct prompt_finder *finder, struct paste_line line, const char *start,
		     size_t length)
{
	while (length && strchr("`. ", start[length - 1]))
		length--;
	if (!length)
		return;
	line.text = arena_copy(&finder->paste->arena, start, length);
	line.text += strspn(line.text, "` ");
	line.is_in_prose = true;
	finder->has_output = true;
	if (*line.text)
		add_line(finder, line);
}

/* After a file that lacks its final newline, the next prompt stands on the line of its value. */
static void add_glued_output(struct prompt_finder *finder, struct paste_line line, size_t length)
{
	const size_t known = finder->prompt_length;

	if (finder->has_output || known < SHORTEST_GLUED_PROMPT || length <= known ||
	    memcmp(line.text + length - known, finder->prompt, known) != 0) {
		finder->prompt = line.text;
		finder->prompt_length = length;
		return;
	}
	add_part(finder, line, line.text, length - known);
}

static void add_command(struct prompt_finder *finder, struct paste_line line, const char *typed)
{
	const char *output;
	const char *end = find_end(typed, &output);
	struct paste_line command = line;

	add_glued_output(finder, line, (size_t)(typed - line.text));
	read_directory(finder, line.text, typed);
	finder->current =
		command_line_parse(finder->paste, typed, (size_t)(end - typed), &finder->shell);
	finder->has_output = false;
	command.kind = LINE_COMMAND;
	command.is_in_prose = *end == '`';
	add_line(finder, command);
	if (output)
		add_part(finder, line, output, strlen(output));
}

static void add_text(struct prompt_finder *finder, struct paste_line line)
{
	const bool is_first = finder->current && !finder->has_output;
	const char *rest = is_first ? skip_connectives(line.text) : NULL;

	/* A label such as "Output:" may stand between a command and its output. */
	if (rest && !*rest && endswith(line.text, ":")) {
		line.kind = LINE_BLANK;
		line.text = "";
	} else {
		finder->has_output = true;
	}
	if (is_first && streq(finder->current->tool, "pwd") && *line.text == '/') {
		finder->shell.directory =
			shown_files_locate(&finder->paste->shown, NULL, line.text);
		line.read_as = "the working directory";
	}
	add_line(finder, line);
}

/* Joins to the command at *@index the lines that its backslashes lead on to. */
static void join_continued(struct paste *paste, struct paste_lines *lines, size_t *index)
{
	struct paste_line *first = &lines->at[*index];
	AUTO_BUF struct buf joined = { 0 };

	buf_puts(&joined, first->text);
	while (endswith(lines->at[*index].text, " \\") && *index + 1 < lines->n &&
	       lines->at[*index + 1].kind == LINE_TEXT) {
		buf_cut(&joined, joined.size - 1);
		buf_puts(&joined, lines->at[++*index].text);
	}
	first->text = arena_strdup(&paste->arena, joined.data);
}

void prompts_find_commands(struct paste *paste)
{
	struct prompt_finder finder = { .paste = paste };
	AUTO_VEC struct paste_lines lines = paste->lines;

	paste->lines = (struct paste_lines){ 0 };
	for (size_t i = 0; i < lines.n; i++) {
		const struct paste_line *line = &lines.at[i];
		const char *typed = line->kind == LINE_TEXT ? find_typed(line->text) : NULL;

		if (typed && endswith(typed, " \\")) {
			const size_t prompt_length = (size_t)(typed - line->text);

			join_continued(paste, &lines, &i);
			typed = line->text + prompt_length;
		}
		if (typed) {
			add_command(&finder, *line, typed);
			continue;
		}
		/* The output has ended, but the shell is still where it was. */
		if (line->kind == LINE_FENCE && finder.has_output)
			finder.current = command_line_parse(paste, "", 0, &finder.shell);
		if (line->kind == LINE_TEXT)
			add_text(&finder, *line);
		else
			add_line(&finder, *line);
	}
}
