#include "capture/read/text/command_line.h"

#include <ctype.h>

enum {
	MAX_COMMAND = 4096,
	MAX_OPERANDS = 256,
	MAX_COMMANDS_ON_A_LINE = 32,
};

static const char *const tools[] = { "adb",  "bat",  "cat", "cd",    "dmesg",  "egrep",
				     "eza",  "find", "for", "grep",  "head",   "journalctl",
				     "less", "ll",   "ls",  "lscpu", "more",   "numactl",
				     "perf", "pwd",  "rg",  "sudo",  "sysctl", "tail",
				     "tree", "uname" };

/* Programs whose output is read like that of another. */
static const struct {
	const char *patterns;
	const char *tool;
} aliases[] = {
	{ .patterns = "ll la l eza exa lsd", .tool = "ls" },
	{ .patterns = "egrep rg", .tool = "grep" },
	{ .patterns = "bat batcat less more", .tool = "cat" },
};

bool starts_with_tool(const char *text)
{
	if (startswith(text, "LC_ALL=") || startswith(text, "LANG=") ||
	    startswith(text, "/usr/bin/") || startswith(text, "./perf "))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(tools); i++) {
		const char *rest = *text == *tools[i] ? startswith(text, tools[i]) : NULL;

		/* In a list of names, such as ls prints, two spaces follow a word. */
		if (rest && (!*rest || strchr("|;`", *rest) || (*rest == ' ' && rest[1] != ' ')))
			return true;
	}
	return false;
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

/* "$P/type" or "${P}/type". On the heap. */
static char *expand_variable(const struct shell_state *shell, const char *word)
{
	if (*word != '$' || !shell->variable)
		return xstrdup(word);

	const char *rest = startswith(word + strspn(word, "${"), shell->variable);

	if (rest && *rest == '}')
		rest++;
	if (!rest || (*rest && *rest != '/'))
		return xstrdup(word);
	return xasprintf("%s%s", shell->value, rest);
}

/* Cuts the program's name off *@words, with whatever only starts it. Gives "" if there is none. */
static const char *next_tool(char **words, struct shell_state *shell)
{
	const char *launcher = NULL;

	for (char *word; (word = text_next(words, " \t'\""));) {
		if (fits_any("[A-Za-z]*=", word) || strstr(word, "=/")) {
			shell->variable = strsep(&word, "=");
			shell->value = *word ? word : text_or_empty(text_next(words, " \t'\""));
		} else if (launcher) {
			if (starts_with_tool(word) && !streq(word, "sudo"))
				return last_name(word);
		} else if (fits_any("adb ssh docker podman kubectl sh bash", word)) {
			launcher = word;
		} else if (!fits_any("sudo do env export time command LC_*=* LANG*=* -*", word)) {
			return last_name(word);
		}
	}
	return text_or_empty(launcher);
}

static struct typed_command *parse_command(struct arena *arena, char *text,
					   struct shell_state *shell)
{
	struct typed_command *command = arena_alloc(arena, 1, sizeof(*command));
	char *words = strsep(&text, "|");
	int budget = MAX_OPERANDS;

	command->tool = next_tool(&words, shell);
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (fits_any(aliases[i].patterns, command->tool))
			command->tool = aliases[i].tool;
	for (const char *word; (word = text_next(&words, " \t'\"")) && *word != '#';) {
		AUTO_FREE char *expanded = expand_variable(shell, word);

		if (*word == '-')
			ARENA_PUSH(arena, &command->options, word);
		else if (!strpbrk(word, "<>"))
			add_operand(arena, command, expanded, &budget);
	}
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

struct typed_command *command_line_parse(struct paste *paste, const char *typed, size_t length,
					 struct shell_state *shell)
{
	char *rest = arena_copy(&paste->arena, typed, MIN(length, (size_t)MAX_COMMAND));
	struct typed_command *first = NULL;
	struct typed_command **end = &first;

	for (int i = 0; rest && i < MAX_COMMANDS_ON_A_LINE; i++) {
		struct typed_command *command =
			parse_command(&paste->arena, strsep(&rest, ";&"), shell);

		if (streq(command->tool, "cd")) {
			const char *target = command->operands.n ? command->operands.at[0] : "/";

			shell->directory =
				shown_files_locate(&paste->shown, shell->directory, target);
		}
		command->directory = shell->directory;
		*end = command;
		end = &command->next;
	}
	return first;
}
