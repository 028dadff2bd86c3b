#include "capture/read/shown_files.h"

void finds_free(struct finds *finds)
{
	arena_free(&finds->arena);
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

const char *finds_locate(struct finds *finds, const char *directory, const char *path)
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
	if (!dump_pattern_fits("@(sys|proc)", arena_copy(&finds->arena, buf_text(&out),
							 strcspn(buf_text(&out), "/"))))
		return NULL;
	return arena_strdup(&finds->arena, out.data);
}

bool finds_add_listing(struct finds *finds, const char *directory, const char *line, bool is_whole)
{
	const char *arrow = strstr(line, " -> ");
	const bool is_directory = line[0] == 'd' && strspn(line + 1, "rwx-") == 9;

	if (!arrow && !is_directory)
		return false;

	const char *end = arrow ?: strchr(line, '\0');
	const char *space = memrchr(line, ' ', (size_t)(end - line));
	const char *start = space ? space + 1 : line;
	const char *name = arena_copy(&finds->arena, start, (size_t)(end - start));
	const char *target = arrow ? arrow + strlen(" -> ") : "";

	if (!directory && !strchr(name, '/') && startswith(target, "../../../devices/") &&
	    (endswith(target, name) || endswith(target, "/")))
		directory = BUS_PATH;

	const char *path = finds_locate(finds, directory, name);

	if (path)
		ARENA_PUSH(&finds->arena, &finds->all,
			   (struct find){ path, arrow ? TREE_LINK : TREE_DIRECTORY, target,
					  strlen(target), true, is_whole });
	return path;
}

static void put(struct dump *dump, struct tree_node *directory, const char *path,
		const struct find *find)
{
	struct tree_node *node =
		find->is_exact ? dump_put(dump, directory, path, find->kind, find->data, find->size)
			       : dump_put_line(dump, directory, path, find->data);

	/* "grep . PMU/ *" shows nothing of the directories in there. */
	if (node && find->shows_directory && (find->is_exact || node->parent != directory))
		node->parent->is_opaque = true;
}

static bool store_device_file(struct dump *dump, const struct dump_pmu *pmu, const char *name,
			      const struct find *find)
{
	const char *slash = pmu->path ? strrchr(pmu->path, '/') : NULL;

	if (!slash || find->kind != TREE_FILE || !dump_pattern_fits(dump_device_pattern, name))
		return false;

	AUTO_FREE char *path =
		xasprintf("sys/devices/%.*s/%s", (int)(slash - pmu->path), pmu->path, name);

	put(dump, dump->tree->root, path, find);
	return true;
}

static bool store_in_pmu(struct dump *dump, struct dump_pmu *pmu, const char *path,
			 const struct find *find)
{
	if (!pmu || streq(path, "subsystem") || startswith(path, "subsystem/"))
		return false;
	if (startswith(path, "../"))
		return store_device_file(dump, pmu, path + strlen("../"), find);
	if (*path) {
		put(dump, pmu->files, path, find);
	} else if (find->kind == TREE_LINK) {
		dump_place_pmu(dump, pmu, find->data);
		dump->lists_all_pmus |= find->shows_directory;
	} else if (find->kind == TREE_DIRECTORY) {
		pmu->files->is_opaque |= find->shows_directory;
	}
	return true;
}

static bool is_kept(const char *path)
{
	for (const char *const *pattern = dump_patterns; *pattern; pattern++)
		if (dump_pattern_fits(*pattern, path))
			return true;
	return false;
}

/* Stores a file whose path alone says what it is. */
static bool store_plain(struct dump *dump, const struct find *find)
{
	const char *on_bus = startswith(find->path, BUS_PATH "/");
	const char *device = startswith(find->path, "sys/devices/");
	const char *part = device ? find_pmu_part(device) : NULL;

	if (is_kept(find->path)) {
		if (find->kind == TREE_FILE)
			put(dump, dump->tree->root, find->path, find);
		else
			dump_put(dump, dump->tree->root, find->path, TREE_FILE, "", 0);
		return true;
	}
	if (on_bus) {
		const size_t length = strcspn(on_bus, "/");
		AUTO_FREE char *name = xstrndup(on_bus, length);

		return !strpbrk(name, "*?") && (on_bus[length] || find->kind != TREE_FILE) &&
		       store_in_pmu(dump, dump_add_pmu(dump, name),
				    on_bus + length + (on_bus[length] != '\0'), find);
	}
	/* Below the top of devices/, many that are no PMU have a "type". */
	if (!part || startswith(device, "system/cpu/") ||
	    (streq(part, "type") && part != strchr(device, '/') + 1))
		return false;

	AUTO_FREE char *directory = xasprintf("/%.*s", (int)(part - 1 - find->path), find->path);
	struct dump_pmu *pmu = dump_add_pmu(dump, basename(directory));

	if (pmu)
		dump_place_pmu(dump, pmu, directory);
	return store_in_pmu(dump, pmu, part, find);
}

/* Stores a file that belongs to a PMU, or to its device, which other files made known. */
static bool store_related(struct dump *dump, const struct find *find)
{
	const char *device = startswith(find->path, "sys/devices/");
	const char *target = startswith(find->data, "../../../");

	if (find->kind == TREE_LINK && target && startswith(find->path, "sys/bus/pci/devices/") &&
	    tree_find(tree_child(dump->tree->root, "sys"), target)) {
		put(dump, dump->tree->root, find->path, find);
		return true;
	}
	for (const char *slash; device && (slash = strchr(device, '/')); device = slash + 1) {
		struct dump_pmu *pmu =
			map_get_bytes(&dump->by_name, device, (size_t)(slash - device));
		AUTO_FREE char *path = xstrndup(find->path, (size_t)(slash - find->path));

		if (pmu && streq(path + strlen("sys/devices/"), pmu->path ?: pmu->name))
			return store_in_pmu(dump, pmu, slash + 1, find);
	}
	return false;
}

int finds_store(const struct finds *finds, struct dump *dump)
{
	AUTO_VEC VEC(const struct find *) later = { 0 };
	int stored = 0;

	VEC_EACH(find, &finds->all)
		if (store_plain(dump, find))
			stored++;
		else
			VEC_PUSH(&later, find);
	VEC_EACH(find, &later)
		stored += store_related(dump, *find);
	return stored;
}
