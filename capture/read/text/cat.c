#include "capture/read/text/cat.h"

#include <fnmatch.h>

#include "capture/read/text/values.h"

enum {
	/* Each one is matched against every name in the paste. */
	MAX_GLOBS = 256,
	MAX_SCRIPT_LINES = 32,
};

struct cat_reader {
	struct paste *paste;
	size_t names; /* How many of paste->shown came from other readers. */
	int globs;
};

/* /sys/devices/NAME and the link on the bus lead to the same directory. */
static const char *within_pmus(const char *path)
{
	const char *rest = startswith(path, BUS_PATH "/");

	if (!rest)
		rest = startswith(path, "sys/devices/");
	return rest ? rest : path;
}

/* Adds the names that ls listed and that fit @pattern, each with @suffix. */
static void add_listed(struct cat_reader *reader, const char *pattern, const char *suffix,
		       struct strings *paths)
{
	struct paste *paste = reader->paste;
	AUTO_MAP struct map seen = { 0 };

	for (size_t i = 0; i < reader->names; i++) {
		const struct shown_file *file = &paste->shown.all.at[i];

		if (file->is_sorted && file->shows_directory &&
		    fnmatch(within_pmus(pattern), within_pmus(file->path), FNM_PATHNAME) == 0 &&
		    map_add(&seen, within_pmus(file->path)))
			ARENA_PUSH(&paste->arena, paths,
				   arena_printf(&paste->arena, "%s%s", file->path, suffix));
	}
}

/* The shell sorts the names as ls did. Says whether it found any. */
static bool expand_glob(struct cat_reader *reader, const char *pattern, struct strings *paths)
{
	struct arena *arena = &reader->paste->arena;
	const size_t known = paths->n;
	const char *suffix = strchrnul(strpbrk(pattern, "*?["), '/');
	AUTO_FREE char *directories = xstrndup(pattern, (size_t)(suffix - pattern));

	if (++reader->globs > MAX_GLOBS)
		return false;
	add_listed(reader, pattern, "", paths);
	if (paths->n > known || !*suffix || strpbrk(suffix, "*?["))
		return paths->n > known;
	add_listed(reader, directories, suffix, paths);
	/* Only an Intel hybrid has two PMUs with such names. */
	if (paths->n == known && fits_any("cpu_[*] cpu[*]", within_pmus(directories))) {
		ARENA_PUSH(arena, paths, arena_printf(arena, BUS_PATH "/cpu_atom%s", suffix));
		ARENA_PUSH(arena, paths, arena_printf(arena, BUS_PATH "/cpu_core%s", suffix));
	}
	return paths->n > known;
}

/* The paths whose values the commands print, in order. Sets *@glob to the last glob among them. */
static bool find_paths(struct cat_reader *reader, const struct typed_command *command,
		       struct strings *paths, const char **glob)
{
	struct paste *paste = reader->paste;

	for (; command; command = command->next) {
		const bool is_cat = streq(command->tool, "cat");

		/* What echo prints in between is mostly blank, or a rule. */
		if (fits_any("cd  echo", command->tool))
			continue;
		if (command->is_filtered || (!is_cat && !fits_any("head tail grep", command->tool)))
			break;
		VEC_EACH(operand, &command->operands) {
			if (!is_cat && fits_any(". [0-9+]*", *operand))
				continue;

			const char *path =
				shown_files_locate(&paste->shown, command->directory, *operand);

			if (!path || streq(path, CPUINFO_PATH))
				return true;
			if (!strpbrk(path, "*?[")) {
				ARENA_PUSH(&paste->arena, paths, path);
				continue;
			}
			if (!is_cat)
				return true;
			*glob = path;
			if (!expand_glob(reader, path, paths))
				return false;
		}
		/* With several files, all but cat print the paths too. */
		if (!is_cat && paths->n > 1)
			paths->n = 0;
	}
	return true;
}

static bool all_values_fit(const struct paste *paste, const struct strings *paths, size_t first)
{
	const char *after = paste_text(paste, first + paths->n);

	for (size_t i = 0; i < paths->n; i++) {
		const char *text = paste_text(paste, first + i);

		if (!text || (!is_complaint(text) && !value_is_possible(paths->at[i], text)))
			return false;
	}
	return !after || !value_is_usual(paths->at[paths->n - 1], after);
}

static void take_values(struct paste *paste, const struct strings *paths, size_t command_index)
{
	size_t index = paste_skip_gap(paste, command_index + 1);
	const bool is_apart = paste_stands_apart(paste, command_index, index);

	VEC_EACH(path, paths) {
		if (paste_is(paste, index, LINE_BLANK) &&
		    paste_command(paste, command_index, "echo"))
			index++;

		const char *text = paste_text(paste, index);

		if (text && is_complaint(text)) {
			dump_note(paste->dump, "skipped /%.200s: it could not be read", *path);
			paste_take(paste, index++, "files");
		} else if (text && (is_apart ? value_is_usual(*path, text)
					     : value_is_possible(*path, text))) {
			value_add(paste, index++, *path, text, "files");
			paste->shown.all.at[paste->shown.all.n - 1].may_be_prose = is_apart;
		} else if (paste_is(paste, index, LINE_BLANK) && paths->n > 1) {
			/* An empty list of CPUs, such as "offline", is a blank line. */
			index++;
		} else {
			return;
		}
	}
}

/* A script, or a step of CI, may show all of its commands first and then all of their output. */
static bool read_script_output(struct cat_reader *reader, size_t last)
{
	struct paste *paste = reader->paste;
	struct strings paths = { 0 };
	const char *glob = NULL;
	size_t start = last;

	while (start && last - start < MAX_SCRIPT_LINES && paste_is(paste, start - 1, LINE_COMMAND))
		start--;
	/* The earliest of them may have printed nothing, or be a title that repeats the next. */
	for (; start < last; start++) {
		bool is_known = true;

		paths.n = 0;
		for (size_t i = start; i <= last; i++)
			is_known &= find_paths(reader, paste->lines.at[i].command, &paths, &glob);
		if (is_known && paths.n &&
		    all_values_fit(paste, &paths, paste_skip_gap(paste, last + 1))) {
			take_values(paste, &paths, last);
			return true;
		}
	}
	return false;
}

static void read_output(struct cat_reader *reader, size_t index)
{
	struct paste *paste = reader->paste;
	const size_t first = paste_skip_gap(paste, index + 1);
	struct strings paths = { 0 };
	const char *glob = NULL;

	if (!paste_text(paste, first) || read_script_output(reader, index))
		return;

	const bool is_known = find_paths(reader, paste->lines.at[index].command, &paths, &glob);

	if (!glob || (is_known && all_values_fit(paste, &paths, first))) {
		take_values(paste, &paths, index);
	} else {
		dump_note(
			paste->dump,
			"skipped 'cat /%.200s': it does not say which value is whose; 'grep .' does",
			glob);
	}
}

void read_cat(struct paste *paste)
{
	struct cat_reader reader = { .paste = paste, .names = paste->shown.all.n };

	for (size_t i = 0; i < paste->lines.n; i++)
		if (paste_is(paste, i, LINE_COMMAND))
			read_output(&reader, i);
}
