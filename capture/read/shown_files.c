#include "capture/read/shown_files.h"

#include "capture/kept_files.h"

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

/* The first part of @path, after its first, that only a PMU has; or NULL. */
static const char *find_pmu_part(const char *path)
{
	for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
		if (is_pmu_part(slash + 1))
			return slash + 1;
	return NULL;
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
	/* Mail about perf often cites a line of kernel/events/core.c. */
	if (endswith(path, ".c") || endswith(path, ".h"))
		return NULL;

	const char *part = find_pmu_part(path);

	return part && part == strchr(path, '/') + 1 && !is_pmu_part(path) ? BUS_PATH : NULL;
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
	directory = *path == '/' ? "" : directory ?: guess_directory(path);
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
	if (!fits_any("sys proc",
		      arena_copy(&shown->arena, buf_text(&out), strcspn(buf_text(&out), "/"))))
		return NULL;
	return arena_strdup(&shown->arena, out.data);
}

bool shown_files_add_listing(struct shown_files *shown, const char *directory, const char *line,
			     bool is_whole)
{
	const char *arrow = strstr(line, " -> ");
	const bool is_directory = line[0] == 'd' && strspn(line + 1, "rwx-") == 9;

	if (!arrow && !is_directory)
		return false;

	const char *end = arrow ?: strchr(line, '\0');
	const char *space = memrchr(line, ' ', (size_t)(end - line));
	const char *start = space ? space + 1 : line;
	const char *name = arena_copy(&shown->arena, start, (size_t)(end - start));
	const char *target = arrow ? arrow + strlen(" -> ") : "";

	if (!directory && !strchr(name, '/') && startswith(target, "../../../devices/") &&
	    (endswith(target, name) || endswith(target, "/")))
		directory = BUS_PATH;

	const char *path = shown_files_locate(shown, directory, name);

	if (path)
		ARENA_PUSH(&shown->arena, &shown->all,
			   (struct shown_file){ path, arrow ? TREE_LINK : TREE_DIRECTORY, target,
						strlen(target), true, is_whole });
	return path;
}

static void put(struct dump *dump, struct tree_node *directory, const char *path,
		const struct shown_file *file)
{
	struct tree_node *node =
		file->is_exact ? dump_put(dump, directory, path, file->kind, file->data, file->size)
			       : dump_put_line(dump, directory, path, file->data);

	/* "grep . PMU/ *" shows nothing of the directories in there. */
	if (node && file->shows_directory && (file->is_exact || node->parent != directory))
		dump_mark_whole(dump, node->parent);
}

static bool store_device_file(struct dump *dump, const struct dump_pmu *pmu, const char *name,
			      const struct shown_file *file)
{
	const char *slash = pmu->path ? strrchr(pmu->path, '/') : NULL;

	if (!slash || file->kind != TREE_FILE || !fits_any(kept_device_files, name))
		return false;

	AUTO_FREE char *path =
		xasprintf("sys/devices/%.*s/%s", (int)(slash - pmu->path), pmu->path, name);

	put(dump, dump->tree->root, path, file);
	return true;
}

static bool store_in_pmu(struct dump *dump, struct dump_pmu *pmu, const char *path,
			 const struct shown_file *file)
{
	if (!pmu || streq(path, "subsystem") || startswith(path, "subsystem/"))
		return false;
	if (startswith(path, "../"))
		return store_device_file(dump, pmu, path + strlen("../"), file);
	if (*path) {
		put(dump, pmu->files, path, file);
	} else if (file->kind == TREE_LINK) {
		dump_place_pmu(dump, pmu, file->data);
		dump->lists_all_pmus |= file->shows_directory;
	} else if (file->kind == TREE_DIRECTORY && file->shows_directory) {
		dump_mark_whole(dump, pmu->files);
	}
	return true;
}

/* Stores a file whose path alone says what it is. */
static bool store_plain(struct dump *dump, const struct shown_file *file)
{
	const char *on_bus = startswith(file->path, BUS_PATH "/");
	const char *device = startswith(file->path, "sys/devices/");
	const char *part = device ? find_pmu_part(device) : NULL;

	if (file_is_kept(file->path)) {
		if (file->kind == TREE_FILE)
			put(dump, dump->tree->root, file->path, file);
		else
			dump_put(dump, dump->tree->root, file->path, TREE_FILE, "", 0);
		return true;
	}
	if (on_bus) {
		const size_t length = strcspn(on_bus, "/");
		AUTO_FREE char *name = xstrndup(on_bus, length);

		return !strpbrk(name, "*?") && (on_bus[length] || file->kind != TREE_FILE) &&
		       store_in_pmu(dump, dump_add_pmu(dump, name),
				    on_bus + length + (on_bus[length] != '\0'), file);
	}
	/* Below the top of devices/, many that are no PMU have a "type". */
	if (!part || startswith(device, "system/cpu/") ||
	    (streq(part, "type") && part != strchr(device, '/') + 1))
		return false;

	AUTO_FREE char *directory = xasprintf("/%.*s", (int)(part - 1 - file->path), file->path);
	struct dump_pmu *pmu = dump_add_pmu(dump, last_name(directory));

	if (pmu)
		dump_place_pmu(dump, pmu, directory);
	return store_in_pmu(dump, pmu, part, file);
}

/* Stores a file that belongs to a PMU, or to its device, which other files made known. */
static bool store_related(struct dump *dump, const struct shown_file *file)
{
	const char *device = startswith(file->path, "sys/devices/");
	const char *target = startswith(file->data, "../../../");

	if (file->kind == TREE_LINK && target && startswith(file->path, "sys/bus/pci/devices/") &&
	    tree_find(tree_child(dump->tree->root, "sys"), target)) {
		put(dump, dump->tree->root, file->path, file);
		return true;
	}
	for (const char *slash; device && (slash = strchr(device, '/')); device = slash + 1) {
		struct dump_pmu *pmu =
			map_get_bytes(&dump->by_name, device, (size_t)(slash - device));
		AUTO_FREE char *path = xstrndup(file->path, (size_t)(slash - file->path));

		if (pmu && streq(path + strlen("sys/devices/"), dump_pmu_path(pmu)))
			return store_in_pmu(dump, pmu, slash + 1, file);
	}
	return false;
}

int shown_files_store(const struct shown_files *shown, struct dump *dump)
{
	AUTO_VEC VEC(const struct shown_file *) later = { 0 };
	int stored = 0;

	VEC_EACH(file, &shown->all)
		if (store_plain(dump, file))
			stored++;
		else
			VEC_PUSH(&later, file);
	VEC_EACH(file, &later)
		stored += store_related(dump, *file);
	return stored;
}
