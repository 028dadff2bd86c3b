#include "capture/read/text/ls.h"

#include <ctype.h>

#include "capture/read/text/values.h"

struct ls_reader {
	struct paste *paste;
	const char *directory; /* The one that is being listed, or NULL. */
	bool is_whole;
	bool is_sorted;
	bool has_commas;
	bool is_in_prose; /* A sentence names the command, and what follows may be the answer. */
};

/* Whether the word is more likely a name in sysfs than English. */
static bool is_technical(const char *name)
{
	return strpbrk(name, DIGITS "_-") ||
	       fits_any("software tracepoint breakpoint cpu msr power [ku]probe type format events "
			"event umask edge inv cmask caps cpus cpumask uevent subsystem",
			name);
}

/* Cuts the line into names, and says whether all of them can be a file's in sysfs. */
static bool split_names(const struct ls_reader *reader, struct arena *arena, const char *line,
			struct strings *names)
{
	const bool has_columns = strstr(line, "  ") || strchr(line, '\t');
	char *rest = arena_strdup(arena, line);
	size_t technical = 0;

	for (char *name; (name = text_next(&rest, reader->has_commas ? SPACES "," : SPACES));) {
		char *last = name + strlen(name) - 1;

		/* "ls -F" marks links and directories, and ls quotes a name that has a colon. */
		if (last > name && strchr("@/", *last))
			*last-- = '\0';
		if (last > name + 1 && *name == '\'' && *last == '\'') {
			*last-- = '\0';
			name++;
		}
		if (name[strspn(name, LETTERS DIGITS "_-.,:+")] || !name[strspn(name, DIGITS)] ||
		    (strchr(",:.", *last) && *name != '.') || is_chat(name))
			return false;
		if (isupper((unsigned char)*name) && !strpbrk(name, DIGITS "_"))
			return false;
		if (is_technical(name))
			technical++;
		ARENA_PUSH(arena, names, name);
	}
	if (names->n == 1)
		return technical || !reader->is_in_prose;
	return names->n && (has_columns || 2 * technical >= names->n);
}

static bool has_name(const struct strings *names, const char *wanted)
{
	VEC_EACH(name, names)
		if (streq(*name, wanted))
			return true;
	return false;
}

DEFINE_VEC(name_rows, struct strings);

/* ls fills its columns from the top down. */
static void add_rows(struct ls_reader *reader, const struct name_rows *rows, size_t first)
{
	struct paste *paste = reader->paste;
	AUTO_VEC VEC(size_t) unfinished = { 0 };

	for (size_t row = 0; row < rows->n; row++) {
		paste_take(paste, first + row, "ls");
		VEC_PUSH(&unfinished, row);
	}
	for (size_t column = 0; unfinished.n; column++) {
		size_t kept = 0;

		VEC_EACH(row, &unfinished) {
			const char *name = rows->at[*row].at[column];
			const struct shown_file file = {
				.path = shown_files_locate(&paste->shown, reader->directory, name),
				.shows_directory = reader->is_whole,
				.is_sorted = reader->is_sorted,
				.line = paste->lines.at[first + *row].number,
			};

			if (file.path && *name != '.')
				shown_files_add_name(&paste->shown, file);
			if (column + 1 < rows->at[*row].n)
				unfinished.at[kept++] = *row;
		}
		unfinished.n = kept;
	}
}

/* With no command above it, a listing is known by the PMUs that every kernel has. */
static void guess_directory(struct ls_reader *reader, const struct name_rows *rows, size_t end)
{
	bool has_software = false;
	bool has_tracepoint = false;
	bool has_system = false;

	VEC_EACH(row, rows) {
		has_software |= has_name(row, "software");
		has_tracepoint |= has_name(row, "tracepoint") || has_name(row, "breakpoint");
		has_system |= has_name(row, "system");
	}
	if (!has_software || !has_tracepoint)
		return;
	reader->directory = has_system ? "sys/devices" : BUS_PATH;
	reader->is_whole = !paste_is(reader->paste, end, LINE_ELISION);
}

/* A lone word below the columns is the end of the first only if it sorts before the second. */
static bool is_out_of_order(const struct ls_reader *reader, const struct name_rows *rows,
			    const struct strings *names)
{
	if (!reader->is_sorted || names->n > 1 || is_technical(names->at[0]))
		return false;
	return rows->n && rows->at->n > 1 && strcasecmp(names->at[0], rows->at->at[1]) > 0;
}

/* Reads the lines of names from @first on, and gives the index after them. */
static size_t read_names(struct ls_reader *reader, size_t first)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct name_rows rows = { 0 };
	size_t end = first;

	for (const char *line; (line = paste_text(reader->paste, end)); end++) {
		struct strings names = { 0 };

		if (!split_names(reader, &arena, line, &names) ||
		    is_out_of_order(reader, &rows, &names))
			break;
		ARENA_PUSH(&arena, &rows, names);
		reader->is_in_prose = false;
	}
	if (!reader->directory)
		guess_directory(reader, &rows, end);
	VEC_EACH(row, &rows)
		if (has_name(row, "..."))
			reader->is_whole = false;
	if (reader->directory)
		add_rows(reader, &rows, first);
	/* Whatever follows the names is something else, unless some were left out in between. */
	if (!paste_is(reader->paste, end, LINE_ELISION))
		reader->directory = NULL;
	return MAX(end, first + 1);
}

static void start_command(struct ls_reader *reader, size_t index)
{
	const struct typed_command *ls = paste_command(reader->paste, index, "ls");

	reader->directory = NULL;
	reader->is_whole = ls && !ls->is_filtered;
	reader->is_sorted = ls && !command_has_letter(ls, "tSUrfvxXm");
	reader->has_commas = ls && command_has_letter(ls, "m");
	reader->is_in_prose = reader->paste->lines.at[index].is_in_prose &&
			      !paste_is(reader->paste, index + 1, LINE_FENCE) &&
			      !paste_is(reader->paste, index + 2, LINE_FENCE);
	if (!ls || ls->operands.n > 1 || command_has_letter(ls, "d"))
		return;
	if (!ls->operands.n)
		reader->directory = ls->directory;
	else if (!strpbrk(ls->operands.at[0], "*?["))
		reader->directory = shown_files_locate(&reader->paste->shown, ls->directory,
						       ls->operands.at[0]);
}

/* ls heads each directory of several with "PATH:". */
static bool read_heading(struct ls_reader *reader, size_t index, const char *line)
{
	struct paste *paste = reader->paste;
	const struct typed_command *ls = paste_command(paste, index, "ls");

	if (!endswith(line, ":") || strchr(line, ' ') || (!ls && !strchr(line, '/')))
		return false;

	AUTO_FREE char *name = xstrndup(line, strlen(line) - 1);
	const struct shown_file file = {
		.path = shown_files_locate(&paste->shown, paste_directory(paste, index), name),
		.line = paste->lines.at[index].number,
	};

	reader->directory = file.path;
	reader->is_whole = ls && !ls->is_filtered;
	if (!file.path)
		return false;
	shown_files_add_name(&paste->shown, file);
	paste_take(paste, index, "ls");
	return true;
}

static bool read_long_line(struct ls_reader *reader, size_t index, const char *line)
{
	struct paste *paste = reader->paste;
	const char *directory =
		reader->directory ? reader->directory : paste_directory(paste, index);
	const struct shown_file like = {
		.shows_directory = reader->directory && reader->is_whole,
		.is_sorted = reader->is_sorted,
		.line = paste->lines.at[index].number,
	};
	/* "total 0", in any language. */
	const bool is_total = reader->directory && endswith(line, " 0") &&
			      text_count(line, strlen(line), ' ') == 1;

	if (!is_total && !shown_files_add_long(&paste->shown, directory, line, like))
		return false;
	paste_take(paste, index, "ls");
	return true;
}

void read_ls(struct paste *paste)
{
	struct ls_reader reader = { .paste = paste };
	bool is_long = false;

	for (size_t i = 0; i < paste->lines.n;) {
		const char *line = paste_text(paste, i);

		if (paste_is(paste, i, LINE_COMMAND)) {
			start_command(&reader, i);
			is_long = false;
		} else if (!line) {
			/* An empty directory, or the end of a long listing. */
			if (i && paste->lines.at[i - 1].read_as &&
			    !paste_is(paste, i, LINE_ELISION))
				reader.directory = NULL;
		} else if (read_long_line(&reader, i, line)) {
			is_long = true;
		} else if (!read_heading(&reader, i, line) && !is_complaint(line)) {
			if (is_long)
				reader.directory = NULL;
			is_long = false;
			i = read_names(&reader, i);
			continue;
		}
		i++;
	}
}
