#include "capture/dump.h"

#include <stdarg.h>
#include <stdio.h>

#include "emu/profile/kernel_version.h"

enum {
	SMALLEST_PADDED = 256,
	NOTES_OF_A_KIND = 10,
	NAMES_IN_A_NOTE = 8,
	MAX_ABSENT_PMUS = 256,
};

size_t dump_size_limit(const char *name)
{
	return streq(name, "cpuinfo") ? MAX_PROFILE_SIZE : MAX_FILE_SIZE;
}

struct dump *dump_new(void)
{
	struct dump *dump = xcalloc(1, sizeof(*dump));

	dump->tree = tree_new();
	return dump;
}

void dump_release(struct dump **dump)
{
	if (!*dump)
		return;
	map_free(&(*dump)->by_name);
	map_free(&(*dump)->note_counts);
	map_free(&(*dump)->whole);
	tree_release(&(*dump)->tree);
	free(*dump);
}

const struct strings *dump_notes(const struct dump *dump)
{
	return &dump->notes;
}

const struct strings *dump_line_notes(const struct dump *dump)
{
	return &dump->line_notes;
}

static void add_note(struct dump *dump, struct strings *notes, const char *text)
{
	struct arena *arena = &dump->tree->arena;
	AUTO_BUF struct buf safe = { 0 };

	/* A note becomes a comment, so it must stay on its line. */
	text_make_safe(&safe, text);
	for (char *at = safe.data; at && (at = strchr(at, '\n'));)
		*at = ' ';
	ARENA_PUSH(arena, notes, arena_strdup(arena, buf_text(&safe)));
}

void dump_note(struct dump *dump, const char *format, ...)
{
	size_t *count = map_get(&dump->note_counts, format);
	char text[512];
	va_list args;

	if (!count) {
		count = arena_alloc(&dump->tree->arena, 1, sizeof(*count));
		map_put(&dump->note_counts, format, count);
	}
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (++*count <= NOTES_OF_A_KIND)
		add_note(dump, &dump->notes, text);
	else if (*count == NOTES_OF_A_KIND + 1)
		add_note(dump, &dump->notes,
			 arena_printf(&dump->tree->arena, "%s (and so on)", text));
}

void dump_note_lines(struct dump *dump, const char *text)
{
	add_note(dump, &dump->line_notes, text);
}

void dump_note_names(struct dump *dump, const char *text, const struct strings *names)
{
	AUTO_BUF struct buf note = { 0 };

	buf_puts(&note, text);
	for (size_t i = 0; i < MIN(names->n, (size_t)NAMES_IN_A_NOTE); i++)
		buf_printf(&note, "%s %.80s", i ? "," : ":", names->at[i]);
	if (names->n > NAMES_IN_A_NOTE)
		buf_printf(&note, " and %zu more", names->n - NAMES_IN_A_NOTE);
	if (names->n)
		add_note(dump, &dump->notes, note.data);
}

struct dump_pmu *dump_add_pmu(struct dump *dump, const char *name)
{
	struct dump_pmu *pmu = map_get(&dump->by_name, name);
	struct tree *tree = dump->tree;
	struct error ignored;

	if (pmu)
		return pmu;
	if (path_check(name, &ignored) < 0 || strchr(name, '/') || streq(name, "system") ||
	    dump->pmus.n >= MAX_PMUS) {
		dump_note(dump, "skipped the PMU '%.80s': no name for one, or one too many", name);
		return NULL;
	}
	pmu = arena_alloc(&tree->arena, 1, sizeof(*pmu));
	pmu->files = tree_make(tree, tree_make(tree, tree->root, "pmus", TREE_DIRECTORY), name,
			       TREE_DIRECTORY);
	pmu->listed = tree_make(tree, tree_make(tree, tree->root, "listed", TREE_DIRECTORY), name,
				TREE_DIRECTORY);
	pmu->name = pmu->files->name;
	map_put(&dump->by_name, pmu->name, pmu);
	return *ARENA_PUSH(&tree->arena, &dump->pmus, pmu);
}

void dump_place_pmu(struct dump *dump, struct dump_pmu *pmu, const char *target)
{
	const char *below = startswith(target, "../../../devices/");
	struct error ignored;

	if (!below)
		below = startswith(target, "/sys/devices/");
	if (!below)
		return;

	char *path = arena_strdup(&dump->tree->arena, below);

	if (endswith(path, "/"))
		path[strlen(path) - 1] = '\0';
	if (path_check(path, &ignored) == 0)
		pmu->path = path;
}

struct dump_pmu *dump_find_pmu(const struct dump *dump, const char *name)
{
	return map_get(&dump->by_name, name);
}

bool dump_rule_out_pmu(struct dump *dump, const char *pattern)
{
	struct arena *arena = &dump->tree->arena;

	if (dump_pmu_is_ruled_out(dump, pattern))
		return true;
	if (dump->absent_pmus.n == MAX_ABSENT_PMUS)
		return false;
	ARENA_PUSH(arena, &dump->absent_pmus, arena_strdup(arena, pattern));
	return true;
}

bool dump_pmu_is_ruled_out(const struct dump *dump, const char *name)
{
	VEC_EACH(pattern, &dump->absent_pmus)
		if (fits_any(*pattern, name))
			return true;
	return false;
}

struct tree_node *dump_list_name(struct dump *dump, struct dump_pmu *pmu, const char *path,
				 enum tree_node_kind kind)
{
	struct error ignored;

	if (path_check(path, &ignored) < 0 || dump->tree->nodes >= MAX_DUMP_ENTRIES)
		return NULL;
	return tree_make(dump->tree, pmu->listed, path, kind);
}

bool dump_pmu_has(const struct dump_pmu *pmu, const char *path)
{
	return tree_find(pmu->files, path) || tree_find(pmu->listed, path);
}

/* Whether @top, or a directory on the way from there to @path, was seen whole and lacks it. */
static bool is_ruled_out(const struct dump *dump, const struct tree_node *top, const char *path)
{
	AUTO_FREE char *copy = xstrdup(path);
	char *rest = copy;

	for (const char *name; (name = strsep(&rest, "/")); top = tree_child(top, name))
		if (!tree_child(top, name))
			return dump_is_whole(dump, top);
	return false;
}

bool dump_pmu_lacks(const struct dump *dump, const struct dump_pmu *pmu, const char *path)
{
	return !dump_pmu_has(pmu, path) &&
	       (is_ruled_out(dump, pmu->files, path) || is_ruled_out(dump, pmu->listed, path));
}

const char *dump_pmu_path(const struct dump_pmu *pmu)
{
	return pmu->path ? pmu->path : pmu->name;
}

bool pmu_file_is_derived(const char *path)
{
	return fits_any("type cpumask cpus subsystem", path);
}

int dump_last_pmu_cpu(const struct dump *dump)
{
	struct cpuset listed;
	int last = -1;

	VEC_EACH(pmu, &dump->pmus) {
		if (dump_list((*pmu)->files, "cpumask", &listed))
			last = MAX(last, cpuset_last(&listed));
		if (dump_list((*pmu)->files, "cpus", &listed))
			last = MAX(last, cpuset_last(&listed));
	}
	return last;
}

bool dump_set_kernel(struct dump *dump, const char *release)
{
	struct error ignored;
	int version;

	if (!fits_any("[2-9].[0-9]* [1-9][0-9].[0-9]*", release) ||
	    kernel_version_parse(release, &version, &ignored) < 0)
		return false;
	if (dump->kernel && dump->kernel != version)
		dump_note(dump, "two kernels are named; the later one, %.*s, is used",
			  (int)strspn(release, DIGITS "."), release);
	dump->kernel = version;
	dump->has_backports = fits_any("*.el[0-9]* *-1[56]0[0-9][0-9][0-9].*", release);
	return true;
}

void dump_forget_summary(struct dump *dump)
{
	dump->summary = (struct cpu_summary){ 0 };
	/* The nodes went straight into the tree. Those of a directory or an archive are exact. */
	if (dump_find(dump, NODE_PATH) && !dump_find(dump, NODE_PATH "/node0/distance"))
		tree_remove(dump_find(dump, NODE_PATH));
}

void dump_mark_whole(struct dump *dump, const struct tree_node *directory)
{
	map_add_bytes(&dump->whole, &directory->number, sizeof(directory->number));
}

bool dump_is_whole(const struct dump *dump, const struct tree_node *directory)
{
	return directory &&
	       map_get_bytes(&dump->whole, &directory->number, sizeof(directory->number));
}

struct tree_node *dump_find(const struct dump *dump, const char *path)
{
	return tree_find(dump->tree->root, path);
}

const struct tree_node *dump_directory(const struct dump *dump, const char *path)
{
	static const struct tree_node empty = { .name = "", .data = "" };
	const struct tree_node *directory = dump_find(dump, path);

	return directory ? directory : &empty;
}

/* A copy of sysfs holds an empty file where the read failed, so no error is as good as any. */
bool dump_node_equals(const struct tree_node *dumped, const struct tree_node *made)
{
	return made && made->kind == dumped->kind && made->size == dumped->size &&
	       memcmp(made->data, dumped->data, made->size) == 0 &&
	       (!dumped->error || dumped->error == made->error);
}

static size_t trimmed_size(const char *data, size_t size)
{
	while (size && strchr(SPACES, data[size - 1]))
		size--;
	return size;
}

static bool holds(const struct tree_node *node, const char *data, size_t size)
{
	size = trimmed_size(data, size);
	return trimmed_size(node->data, node->size) == size && !memcmp(node->data, data, size);
}

/*
 * tar fills a file of sysfs up to the size that stat() gave, which is a page or more. A binary
 * file keeps its NULs, and so does a text that its driver ends with a few.
 */
static size_t unpadded_size(const char *data, size_t size)
{
	const size_t length = strnlen(data, size);

	for (size_t i = length; i < size; i++)
		if (data[i])
			return size;
	return size < SMALLEST_PADDED ? size : length;
}

struct tree_node *dump_put(struct dump *dump, struct tree_node *directory, const char *path,
			   enum tree_node_kind kind, const char *data, size_t size)
{
	const size_t limit = streq(path, CPUINFO_PATH) ? MAX_PROFILE_SIZE : MAX_FILE_SIZE;
	const size_t nodes = dump->tree->nodes;
	const char *owner = directory == dump->tree->root ? "" : directory->name;
	struct tree_node *node = NULL;
	struct error ignored;

	if (directory == dump->tree->root)
		size = strnlen(data, size);
	else
		size = unpadded_size(data, size);
	if (path_check(path, &ignored) == 0 && size <= limit && nodes < MAX_DUMP_ENTRIES)
		node = tree_make(dump->tree, directory, path, kind);
	if (!node) {
		dump_note(dump, "skipped %.80s/%.200s: it is too large, or its path is unusable",
			  owner, path);
		return NULL;
	}
	if (node->number <= nodes && kind == TREE_FILE && !holds(node, data, size) &&
	    !streq(node->name, "meminfo"))
		dump_note(dump, "%.80s/%.200s is given twice, and differs; the later one is used",
			  owner, path);
	tree_set_data(dump->tree, node, data, size);
	node->error = 0;
	return node;
}

struct tree_node *dump_put_line(struct dump *dump, struct tree_node *directory, const char *path,
				const char *line)
{
	struct tree_node *old = tree_find(directory, path);
	AUTO_FREE char *text = xasprintf("%s\n", line);

	if (old && old->kind == TREE_FILE && holds(old, text, strlen(text)))
		return old;
	return dump_put(dump, directory, path, TREE_FILE, text, strlen(text));
}

struct tree_node *dump_copy(struct dump *dump, struct tree_node *directory, const char *path,
			    const struct tree_node *from)
{
	struct tree_node *node =
		dump_put(dump, directory, path, from->kind, from->data, from->size);

	if (node) {
		node->error = from->error;
		node->mode = from->mode;
	}
	return node;
}

static char *copy_text(const struct tree_node *directory, const char *path)
{
	const struct tree_node *file = tree_find(directory, path);

	if (!file || file->kind != TREE_FILE || file->error)
		return NULL;
	return xstrdup(file->data);
}

const char *dump_line(struct dump *dump, const struct tree_node *directory, const char *path)
{
	AUTO_FREE char *text = copy_text(directory, path);

	return text ? arena_strdup(&dump->tree->arena, text_trim(text)) : NULL;
}

bool dump_number(const struct tree_node *directory, const char *path, int64_t *ret)
{
	AUTO_FREE char *text = copy_text(directory, path);

	return text && parse_i64(text_trim(text), ret);
}

bool dump_list(const struct tree_node *directory, const char *path, struct cpuset *ret)
{
	AUTO_FREE char *text = copy_text(directory, path);
	struct error ignored;

	if (text && cpuset_parse(text_trim(text), ret, &ignored) == 0)
		return true;
	*ret = (struct cpuset){ 0 };
	return false;
}

bool dump_mask(const struct tree_node *directory, const char *path, struct cpuset *ret)
{
	static const char digits[] = "0123456789abcdef";
	AUTO_FREE char *copy = copy_text(directory, path);
	const char *text = copy ? text_trim(copy) : "";
	int cpu = 0;

	*ret = (struct cpuset){ 0 };
	if (!*text || text[strspn(text, ",0123456789abcdef")])
		return false;
	for (size_t i = strlen(text); i--;)
		for (int bit = 0; text[i] != ',' && bit < 4 && cpu < MAX_CPUS; bit++, cpu++)
			if ((strchr(digits, text[i]) - digits) >> bit & 1)
				cpuset_add(ret, cpu);
	return true;
}

const char *dump_cpuinfo(const struct dump *dump)
{
	const struct tree_node *file = dump_find(dump, CPUINFO_PATH);

	return file ? file->data : "";
}

const char *dump_cpuinfo_value(struct dump *dump, const char *key)
{
	for (const char *line = dump_cpuinfo(dump); line;
	     line = startswith(strchrnul(line, '\n'), "\n")) {
		const char *rest = startswith(line, key);

		if (rest)
			rest = startswith(rest + strspn(rest, " \t"), ":");
		if (rest)
			return text_trim(arena_copy(&dump->tree->arena, rest, strcspn(rest, "\n")));
	}
	return NULL;
}
