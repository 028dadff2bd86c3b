#include "capture/read/text/find.h"

#include "capture/read/text/values.h"

/* Whether the command at that line prints all that is in the directory of @path. */
static bool shows_directory(struct paste *paste, size_t index, const char *path)
{
	const struct typed_command *find = paste_command(paste, index, "find");

	if (!find)
		return paste_command(paste, index, "ls") &&
		       value_shows_directory(paste, index, path);
	if (find->is_filtered || !find->operands.n)
		return false;
	VEC_EACH(option, &find->options)
		if (!fits_any("-L -H -print -maxdepth -mindepth -follow", *option))
			return false;

	/* It says nothing of the siblings of the directory that it starts from. */
	const char *start =
		shown_files_locate(&paste->shown, find->directory, find->operands.at[0]);

	return start && startswith(path, start) && strlen(path) > strlen(start);
}

static void read_line(struct paste *paste, size_t index, const char *line)
{
	AUTO_FREE char *copy = xstrdup(line);
	AUTO_VEC struct strings paths = { 0 };
	char *rest = copy;

	for (const char *word; (word = text_next(&rest, SPACES));) {
		const char *path = NULL;

		if (strchr(word, '/') && !strpbrk(word, "*?=`'\"()") &&
		    !strchr(".,", word[strlen(word) - 1]) && !strchr(last_name(word), ':'))
			path = shown_files_locate(&paste->shown, paste_directory(paste, index),
						  word);
		if (!path)
			return;
		VEC_PUSH(&paths, path);
	}
	VEC_EACH(path, &paths) {
		const struct shown_file file = {
			.path = *path,
			.shows_directory = shows_directory(paste, index, *path),
			.is_sorted = paste_command(paste, index, "ls"),
			.line = paste->lines.at[index].number,
		};

		shown_files_add_name(&paste->shown, file);
	}
	paste_take(paste, index, "paths");
}

/* A path alone in prose may as well be one that the reporter's machine lacks. */
static bool is_in_listing(const struct paste *paste, size_t index)
{
	return paste_command(paste, index, "find") || paste_command(paste, index, "ls") ||
	       (index && paste->lines.at[index - 1].read_as) ||
	       startswith(text_or_empty(paste_text(paste, index + 1)), "/sys/");
}

void read_find(struct paste *paste)
{
	for (size_t i = 0; i < paste->lines.n; i++) {
		const char *line = paste_text(paste, i);

		if (line && strchr(line, '/') && is_in_listing(paste, i))
			read_line(paste, i, line);
	}
}
