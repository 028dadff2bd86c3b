#include "capture/read/text/tree.h"

/* A name, and the column of the branch that leads to it. */
struct tree_level {
	size_t column;
	const char *path;
};

/* With options such as -p, tree puts brackets before each name. */
static const char *skip_details(const char *entry)
{
	const char *end = *entry == '[' ? strchr(entry, ']') : NULL;

	return end ? end + 1 + strspn(end + 1, " ") : entry;
}

/* The name after the line's branch, or NULL. @column gets the characters before the branch. */
static const char *find_name(const char *line, size_t *column)
{
	static const char *const branches[] = { "├── ", "└── ", "|-- ", "`-- ", "+-- ", "\\-- " };

	for (*column = 0;; ++*column) {
		for (size_t i = 0; i < ARRAY_SIZE(branches); i++)
			if (startswith(line, branches[i]))
				return skip_details(line + strlen(branches[i]));
		if (startswith(line, "│"))
			line += strlen("│");
		else if (*line == '|' || *line == ' ')
			line++;
		else
			return NULL;
	}
}

/* The directory that the drawing below the line at @index starts from, or NULL. */
static const char *find_root(struct paste *paste, size_t index)
{
	const struct typed_command *tree = paste_command(paste, index, "tree");
	const char *line = paste_text(paste, index);

	if (line) {
		const char *root = skip_details(line);
		AUTO_FREE char *name = xstrndup(root, strcspn(root, " "));

		return shown_files_locate(&paste->shown, paste_directory(paste, index), name);
	}
	if (!tree)
		return NULL;
	return shown_files_locate(&paste->shown, tree->directory,
				  tree->operands.n ? tree->operands.at[0] : ".");
}

/* Gives the entry's path, or NULL. */
static const char *add_entry(struct paste *paste, size_t index, const char *directory,
			     const char *entry)
{
	const struct typed_command *tree = paste_command(paste, index, "tree");
	AUTO_FREE char *name = xstrndup(entry, strcspn(entry, " "));
	const struct shown_file file = {
		.path = shown_files_locate(&paste->shown, directory, name),
		.shows_directory = tree && !tree->is_filtered && !command_has_letter(tree, "dPI"),
		.is_sorted = true,
		.line = paste->lines.at[index].number,
	};

	if (file.path && !shown_files_add_long(&paste->shown, directory, entry, file))
		shown_files_add_name(&paste->shown, file);
	return file.path;
}

/* Reads the branches from @first on, and gives the index after them. */
static size_t read_branches(struct paste *paste, size_t first, const char *root)
{
	struct tree_level levels[MAX_DEPTH];
	size_t depth = 0;
	size_t index = first;

	for (; index < paste->lines.n; index++) {
		size_t column;
		const char *entry = find_name(text_or_empty(paste_text(paste, index)), &column);

		if (paste_is(paste, index, LINE_ELISION))
			continue;
		if (!entry)
			break;
		column += paste->lines.at[index].indent;
		while (depth && levels[depth - 1].column >= column)
			depth--;

		const char *path =
			add_entry(paste, index, depth ? levels[depth - 1].path : root, entry);

		if (path && depth < MAX_DEPTH)
			levels[depth++] = (struct tree_level){ .column = column, .path = path };
		paste_take(paste, index, "tree");
	}
	return index;
}

void read_tree_drawing(struct paste *paste)
{
	for (size_t i = 1; i < paste->lines.n; i++) {
		size_t column;

		if (!find_name(text_or_empty(paste_text(paste, i)), &column))
			continue;

		const char *root = find_root(paste, i - 1);

		if (!root)
			continue;
		if (paste_text(paste, i - 1))
			paste_take(paste, i - 1, "tree");
		i = read_branches(paste, i, root);

		const size_t next = paste_skip_gap(paste, i);

		if (fits_any("[0-9]*director*", text_or_empty(paste_text(paste, next))))
			paste_take(paste, next, "tree");
	}
}
