#include "capture/read/text/cat.h"

#include <fnmatch.h>

#include "capture/read/text/values.h"

enum {
	/* Each one is matched against every name in the paste. */
	MAX_GLOBS = 256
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

/* Adds the names that ls listed and that fit @pattern. The shell sorts them as ls did. */
static bool expand_glob(struct cat_reader *reader, const char *pattern, struct strings *paths)
{
	struct paste *paste = reader->paste;
	AUTO_VEC struct strings found = { 0 };
	AUTO_MAP struct map seen = { 0 };

	if (++reader->globs > MAX_GLOBS)
		return false;
	for (size_t i = 0; i < reader->names; i++) {
		const struct shown_file *file = &paste->shown.all.at[i];

		if (file->is_sorted && file->shows_directory &&
		    fnmatch(within_pmus(pattern), within_pmus(file->path), FNM_PATHNAME) == 0 &&
		    map_add(&seen, within_pmus(file->path)))
			VEC_PUSH(&found, file->path);
	}
	VEC_EACH(path, &found)
		ARENA_PUSH(&paste->arena, paths, *path);
	return found.n > 0;
}

/* The paths whose values the commands print, in order. Sets *@glob to the last glob among them. */
static bool find_paths(struct cat_reader *reader, const struct typed_command *command,
		       struct strings *paths, const char **glob)
{
	struct paste *paste = reader->paste;

	for (; command; command = command->next) {
		const bool is_cat = fits_any("cat less more", command->tool);

		if (fits_any("cd ", command->tool))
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
	const bool is_apart = index > command_index + 1;

	VEC_EACH(path, paths) {
		const char *text = paste_text(paste, index);

		if (text && is_complaint(text)) {
			dump_note(paste->dump, "skipped /%.200s: it could not be read", *path);
			paste_take(paste, index++, "files");
		} else if (text && (is_apart ? value_is_usual(*path, text)
					     : value_is_possible(*path, text))) {
			value_add(paste, index++, *path, text, "files");
		} else if (paste_is(paste, index, LINE_BLANK) && paths->n > 1) {
			/* An empty list of CPUs, such as "offline", is a blank line. */
			index++;
		} else {
			return;
		}
	}
}

static void read_output(struct cat_reader *reader, size_t index)
{
	struct paste *paste = reader->paste;
	const size_t first = paste_skip_gap(paste, index + 1);
	struct strings paths = { 0 };
	const char *glob = NULL;

	if (!paste_text(paste, first))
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
