#include "capture/read/text/titles.h"

#include "capture/read/text/values.h"

/* The path that the line holds and nothing else, from the root; or NULL. */
static const char *find_title(struct paste *paste, size_t index, const char *line)
{
	const char *start = line + strspn(line, "=-#>: ");
	const size_t length = strcspn(start, " ");

	if (!length || start[length + strspn(start + length, "=-#<: ")])
		return NULL;

	AUTO_FREE char *name = xstrndup(start, length);
	const bool is_listed = startswith(line, "==> ") || paste_command(paste, index, "for");

	if (endswith(name, ":"))
		name[length - 1] = '\0';
	if ((!is_listed && !strchr(name, '/')) || strpbrk(name, "*?="))
		return NULL;
	return shown_files_locate(&paste->shown, paste_directory(paste, index), name);
}

static const char *without_line_number(const char *text)
{
	const char *rest = startswith(text, "1:");

	return rest ? rest : text;
}

/* Says whether the value follows the title at @index. */
static bool take_value(struct paste *paste, size_t index, const char *path)
{
	const size_t next = paste_skip_gap(paste, index + 1);
	const char *text = paste_text(paste, next);

	if (!text || (strchr(text, '/') && !endswith(path, ".unit")))
		return false;
	text = without_line_number(text);
	if (next == index + 1 ? !value_is_possible(path, text) : !value_is_usual(path, text))
		return false;
	value_add(paste, next, path, text, "files");
	/* Only MemTotal, the first line, is kept of a node's meminfo. */
	for (size_t i = next + 1; startswith(text_or_empty(paste_text(paste, i)), "Node "); i++)
		paste_take(paste, i, "files");
	return true;
}

/* A title of ls -R, for one, is followed by names. */
static bool is_directory(const char *path)
{
	return fits_any(BUS_PATH " " BUS_PATH "/* sys/devices sys/devices/*", path) ||
	       fits_any("format events caps power", last_name(path));
}

static bool is_often_empty(const char *path)
{
	return streq(last_name(path), "uevent") || strstr(path, "/power/") ||
	       startswith(path, "sys/devices/system/") || streq(path, CPUINFO_PATH);
}

void read_titles(struct paste *paste)
{
	for (size_t i = 0; i < paste->lines.n; i++) {
		const char *line = paste_text(paste, i);
		const char *path = line ? find_title(paste, i, line) : NULL;

		if (!path || is_directory(path))
			continue;
		if (take_value(paste, i, path)) {
			paste_take(paste, i, "files");
		} else if (startswith(line, "==> ")) {
			paste_take(paste, i, "files");
			if (!is_often_empty(path))
				dump_note(paste->dump,
					  "skipped /%.200s: the paste shows no value for it", path);
		}
	}
}
