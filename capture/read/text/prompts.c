#include "capture/read/text/prompts.h"

#include <ctype.h>

enum {
	MAX_PROMPT = 200,
	MAX_COMMAND = 4096,
	MAX_OPERANDS = 256,
	MAX_COMMANDS_ON_A_LINE = 32,
};

static const char *const tools[] = { "cat",    "cd",   "dmesg",      "egrep", "find", "for",
				     "grep",   "head", "journalctl", "less",  "ll",   "ls",
				     "lscpu",  "more", "numactl",    "perf",  "rg",   "sudo",
				     "sysctl", "tail", "tree",       "uname" };

static bool starts_with_tool(const char *text)
{
	if (startswith(text, "LC_ALL=") || startswith(text, "LANG=") ||
	    startswith(text, "/usr/bin/"))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(tools); i++) {
		const char *rest = *text == *tools[i] ? startswith(text, tools[i]) : NULL;

		/* In a list of names, such as ls prints, two spaces follow a word. */
		if (rest && (!*rest || strchr("|;`", *rest) || (*rest == ' ' && rest[1] != ' ')))
			return true;
	}
	return false;
}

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

	if (starts_with_tool(line))
		return line;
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

/* Adds "a/{b,c}" as "a/b" and "a/c", and "cpu{0..3}" as four words. */
static void add_operand(struct arena *arena, struct typed_command *command, const char *word,
			int *budget)
{
	const char *close = strchr(word, '}');
	const char *open = close ? memrchr(word, '{', (size_t)(close - word)) : NULL;

	if (--*budget < 0)
		return;
	if (!open) {
		VEC_EACH(known, &command->operands)
			if (streq(*known, word))
				return;
		ARENA_PUSH(arena, &command->operands, arena_strdup(arena, word));
		return;
	}

	AUTO_FREE char *inner = xstrndup(open + 1, (size_t)(close - open - 1));
	AUTO_BUF struct buf choices = { 0 };
	char *dots = strstr(inner, "..");

	if (dots && isdigit((unsigned char)*inner)) {
		const int last = name_number(dots + 2, "", MAX_CPUS);

		*dots = '\0';
		for (int n = name_number(inner, "", MAX_CPUS); n >= 0 && n <= last; n++)
			buf_printf(&choices, "%s%d", choices.size ? "," : "", n);
	} else {
		buf_puts(&choices, inner);
	}

	char *rest = choices.data;

	for (const char *choice; *budget > 0 && (choice = strsep(&rest, ","));) {
		AUTO_FREE char *expanded =
			xasprintf("%.*s%s%s", (int)(open - word), word, choice, close + 1);

		add_operand(arena, command, expanded, budget);
	}
}

static bool is_wrapper(const char *word)
{
	return fits_any("sudo do env time command LC_*=* LANG*=* -*", word);
}

static struct typed_command *parse_command(struct arena *arena, char *text)
{
	struct typed_command *command = arena_alloc(arena, 1, sizeof(*command));
	char *words = strsep(&text, "|");
	int budget = MAX_OPERANDS;

	for (const char *word; (word = text_next(&words, " \t'\""));) {
		if (!command->tool) {
			if (!is_wrapper(word))
				command->tool = last_name(word);
		} else if (*word == '-') {
			ARENA_PUSH(arena, &command->options, word);
		} else if (!strpbrk(word, "<>")) {
			add_operand(arena, command, word, &budget);
		}
	}
	if (!command->tool)
		command->tool = "";
	if (streq(command->tool, "ll"))
		command->tool = "ls";
	if (fits_any("egrep rg", command->tool))
		command->tool = "grep";
	command->is_numbered =
		fits_any("cat grep", command->tool) && command_has_letter(command, "n");
	for (const char *stage; (stage = text_next(&text, "|"));) {
		if (fits_any("nl cat?-n *grep?-*n*", stage))
			command->is_numbered = true;
		if (!fits_any("nl cat cat?-n less more sort sort?-[Vn] column* xargs tee*", stage))
			command->is_filtered = true;
	}
	return command;
}

/* A prompt often shows the working directory. */
static void read_directory(struct paste *paste, const char *line, const char *typed,
			   const char **directory)
{
	AUTO_FREE char *prompt = xstrndup(line, (size_t)(typed - line));
	char *path = strstr(prompt, "/sys");

	if (!path)
		return;
	path[strcspn(path, "$#%>] ")] = '\0';
	*directory = shown_files_locate(&paste->shown, NULL, path);
}

/* Gives the first of the commands on the line. *@directory follows them. */
static struct typed_command *parse_line(struct paste *paste, const char *typed,
					const char **directory)
{
	char *rest =
		arena_copy(&paste->arena, typed, MIN(strcspn(typed, "`"), (size_t)MAX_COMMAND));
	struct typed_command *first = NULL;
	struct typed_command **end = &first;

	for (int i = 0; rest && i < MAX_COMMANDS_ON_A_LINE; i++) {
		struct typed_command *command = parse_command(&paste->arena, strsep(&rest, ";&"));

		if (streq(command->tool, "cd")) {
			const char *target = command->operands.n ? command->operands.at[0] : "/";

			*directory = shown_files_locate(&paste->shown, *directory, target);
		}
		command->directory = *directory;
		*end = command;
		end = &command->next;
	}
	return first;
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

void prompts_find_commands(struct paste *paste)
{
	struct typed_command *current = NULL;
	const char *directory = NULL;
	bool has_output = false;

	VEC_EACH(line, &paste->lines) {
		const char *typed = line->kind == LINE_TEXT ? find_typed(line->text) : NULL;

		if (typed) {
			read_directory(paste, line->text, typed, &directory);
			current = parse_line(paste, typed, &directory);
			line->kind = LINE_COMMAND;
			has_output = false;
		} else if (line->kind == LINE_TEXT) {
			has_output = true;
		} else if (line->kind == LINE_FENCE && has_output) {
			/* The output has ended, but the shell is still where it was. */
			current = directory ? parse_line(paste, "", &directory) : NULL;
		}
		give_output(current, line);
	}
}
