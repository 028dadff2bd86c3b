#include "capture/read/text/paste.h"

void paste_free(struct paste *paste)
{
	shown_files_free(&paste->shown);
	free(paste->lines.at);
	arena_free(&paste->arena);
}

bool paste_is(const struct paste *paste, size_t index, enum line_kind kind)
{
	return index < paste->lines.n && paste->lines.at[index].kind == kind;
}

const char *paste_text(const struct paste *paste, size_t index)
{
	if (!paste_is(paste, index, LINE_TEXT) || paste->lines.at[index].read_as)
		return NULL;
	return paste->lines.at[index].text;
}

size_t paste_skip_gap(const struct paste *paste, size_t index)
{
	while (paste_is(paste, index, LINE_BLANK) || paste_is(paste, index, LINE_FENCE))
		index++;
	return index;
}

bool paste_stands_apart(const struct paste *paste, size_t command, size_t index)
{
	if (index >= paste->lines.n || index > command + 1)
		return true;
	if (paste->lines.at[index].indent < paste->lines.at[command].indent)
		return true;
	return paste->lines.at[command].is_in_prose || paste->lines.at[index].is_in_prose;
}

struct typed_command *paste_command(const struct paste *paste, size_t index, const char *tool)
{
	struct typed_command *command = paste->lines.at[index].command;

	while (command && !streq(command->tool, tool))
		command = command->next;
	return command;
}

const char *paste_directory(const struct paste *paste, size_t index)
{
	const struct typed_command *command = paste->lines.at[index].command;

	if (!command)
		return NULL;
	while (command->next)
		command = command->next;
	return command->directory;
}

void paste_take(struct paste *paste, size_t index, const char *what)
{
	paste->lines.at[index].read_as = what;
}

char *paste_keep(struct paste *paste, const char *text)
{
	return arena_strdup(&paste->dump->tree->arena, text);
}

bool command_has_letter(const struct typed_command *command, const char *letters)
{
	VEC_EACH(option, &command->options)
		if (!startswith(*option, "--") && strpbrk(*option, letters))
			return true;
	return false;
}
