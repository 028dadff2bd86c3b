#include "capture/read/shown_files.h"

void shown_files_free(struct shown_files *shown)
{
	arena_free(&shown->arena);
}

static bool is_pmu_part(const char *part)
{
	static const char *const names[] = {
		"format", "events", "caps", "type", "cpumask", "cpus", "perf_event_mux_interval_ms"
	};
	const size_t length = strcspn(part, "/");

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (length == strlen(names[i]) && startswith(part, names[i]))
			return true;
	return false;
}

const char *path_find_pmu_part(const char *path)
{
	for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
		if (is_pmu_part(slash + 1))
			return slash + 1;
	return NULL;
}

/* Mail about perf often cites "kernel/events/core.c:1234", which is no event of a PMU. */
static bool is_source_file(const char *path)
{
	const char *name = last_name(path);

	return strchr(name, ':') || (strchr(name, '.') && !event_file_is_note(name));
}

/* Where a relative path must have been typed. */
static const char *guess_directory(const char *path)
{
	if (startswith(path, "sys/") || startswith(path, "proc/"))
		return "";
	if (startswith(path, "bus/") || startswith(path, "devices/"))
		return "sys";
	if (startswith(path, "event_source/"))
		return "sys/bus";
	if (startswith(path, "system/"))
		return "sys/devices";
	if (is_source_file(path) || startswith(path, "kernel/"))
		return NULL;

	const char *part = path_find_pmu_part(path);

	if (part && part == strchr(path, '/') + 1 && !is_pmu_part(path))
		return BUS_PATH;
	return NULL;
}

/* ".." after a PMU's link is kept: it leads to the device that holds the PMU. */
static void go_up(struct buf *path)
{
	const char *slash = strrchr(buf_text(path), '/');

	if (slash == path->data + strlen(BUS_PATH) && startswith(buf_text(path), BUS_PATH))
		buf_puts(path, "/..");
	else
		buf_cut(path, slash ? (size_t)(slash - path->data) : 0);
}

const char *shown_files_locate(struct shown_files *shown, const char *directory, const char *path)
{
	AUTO_BUF struct buf out = { 0 };

	while (startswith(path, "./"))
		path += 2;
	if (*path == '/')
		directory = "";
	if (!directory)
		directory = guess_directory(path);
	if (!directory || strlen(directory) + strlen(path) > 1024)
		return NULL;

	AUTO_FREE char *copy = xstrdup(path);
	char *rest = copy;

	buf_puts(&out, directory);
	for (const char *part; (part = strsep(&rest, "/"));)
		if (streq(part, ".."))
			go_up(&out);
		else if (*part && !streq(part, "."))
			buf_printf(&out, "%s%s", out.size ? "/" : "", part);
	if (!fits_any("sys proc", buf_text(&out)) && !startswith(buf_text(&out), "sys/") &&
	    !startswith(buf_text(&out), "proc/"))
		return NULL;
	return arena_strdup(&shown->arena, out.data);
}

void shown_files_add_name(struct shown_files *shown, struct shown_file file)
{
	file.kind = TREE_FILE;
	if (fits_any("format events caps power", last_name(file.path)))
		file.kind = TREE_DIRECTORY;
	ARENA_PUSH(&shown->arena, &shown->all, file);
}

bool shown_files_add_long(struct shown_files *shown, const char *directory, const char *text,
			  struct shown_file like)
{
	const char *arrow = strstr(text, " -> ");
	/* "find -ls" and "ls -is" put numbers first. */
	const char *mode = text + strspn(text, DIGITS " ");
	const bool has_mode = *mode && strchr("d-", *mode) && strspn(mode + 1, "rwx-") == 9;

	if (!arrow && !has_mode)
		return false;

	const char *end = arrow ? arrow : strchr(text, '\0');
	const char *space = memrchr(text, ' ', (size_t)(end - text));
	const char *start = space ? space + 1 : text;
	AUTO_FREE char *name = xstrndup(start, (size_t)(end - start));

	like.kind = *mode == 'd' ? TREE_DIRECTORY : TREE_FILE;
	if (arrow) {
		like.kind = TREE_LINK;
		like.data = arrow + strlen(" -> ");
		like.size = strlen(like.data);
		like.is_exact = true;
		if (!directory && !strchr(name, '/') &&
		    startswith(like.data, "../../../devices/") &&
		    (endswith(like.data, name) || endswith(like.data, "/")))
			directory = BUS_PATH;
	}
	like.path = shown_files_locate(shown, directory, name);
	if (like.path && !fits_any(". .. ./ ../", name))
		ARENA_PUSH(&shown->arena, &shown->all, like);
	return like.path != NULL;
}
