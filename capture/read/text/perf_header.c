#include "capture/read/text/perf_header.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "capture/cpu_tree.h"

/* From here up, perf numbers the PMUs that it makes up itself. */
static const uint64_t first_type_of_perf = 0xfffe0000;

struct perf_header {
	struct dump *dump;
	struct arena arena;
	struct cpuset online;
	uint64_t cpus;
	uint64_t cpus_online;
	uint8_t caches[MAX_CPUS]; /* By CPU: how many it has so far. */
	int facts;
};

static PRINTF_LIKE(3, 4) void put(struct perf_header *h, const char *value, const char *format, ...)
{
	char path[128];
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	dump_put_line(h->dump, h->dump->tree->root, path, value);
	h->facts++;
}

static bool parse_cpus(const char *text, struct cpuset *ret)
{
	struct error ignored;

	return strlen(text) < MAX_CPUS * 4 && cpuset_parse(text, ret, &ignored) == 0;
}

static void read_siblings(struct perf_header *h, const char *kind, const char *list)
{
	/* Older versions call a socket's CPUs its "cores". */
	const char *file = "core_siblings_list";
	struct cpuset cpus;

	if (streq(kind, "threads"))
		file = "thread_siblings_list";
	else if (streq(kind, "dies"))
		file = "die_cpus_list";
	if (!fits_any("threads dies sockets cores", kind) || !parse_cpus(list, &cpus))
		return;
	cpuset_unite(&h->online, &cpus);
	CPUSET_EACH(cpu, &cpus)
		put(h, list, CPU_PATH "/cpu%d/topology/%s", cpu, file);
}

/* "Core ID 0, Die ID 0, Socket ID 0" */
static void read_ids(struct perf_header *h, int cpu, char *rest)
{
	static const struct {
		const char *label;
		const char *file;
	} ids[] = {
		{ .label = "Core ID ", .file = "core_id" },
		{ .label = "Die ID ", .file = "die_id" },
		{ .label = "Socket ID ", .file = "physical_package_id" },
	};

	for (const char *part; (part = text_next(&rest, ","));)
		for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
			if (startswith(part, ids[i].label))
				put(h, part + strlen(ids[i].label), CPU_PATH "/cpu%d/topology/%s",
				    cpu, ids[i].file);
}

/* "L1 Data 48K [0-1]" */
static void read_cache(struct perf_header *h, char *rest)
{
	const int level = name_number(text_or_empty(text_next(&rest, SPACES)), "L", 10);
	const char *type = text_next(&rest, SPACES);
	const char *size = text_next(&rest, SPACES);
	const char *list = text_next(&rest, "[]");
	struct cpuset cpus;

	if (level < 1 || !list || !parse_cpus(list, &cpus))
		return;

	const char *digit = arena_printf(&h->arena, "%d", level);

	CPUSET_EACH(cpu, &cpus) {
		const int index = h->caches[cpu];

		put(h, digit, CPU_PATH "/cpu%d/cache/index%d/level", cpu, index);
		put(h, type, CPU_PATH "/cpu%d/cache/index%d/type", cpu, index);
		put(h, size, CPU_PATH "/cpu%d/cache/index%d/size", cpu, index);
		put(h, list, CPU_PATH "/cpu%d/cache/index%d/shared_cpu_list", cpu, index);
		h->caches[cpu]++;
	}
}

static void put_in_pmu(struct perf_header *h, const char *name, const char *path, const char *value)
{
	struct dump_pmu *pmu = dump_add_pmu(h->dump, name);
	struct tree_node *file = pmu ? dump_put_line(h->dump, pmu->files, path, value) : NULL;

	if (file && file->parent != pmu->files)
		dump_mark_whole(h->dump, file->parent);
	if (file)
		h->facts++;
}

static void read_mappings(struct perf_header *h, char *rest)
{
	struct strings of_perf = { 0 };
	bool is_whole = true;

	for (char *pair; (pair = text_next(&rest, ","));) {
		const char *name = text_next(&pair, "=");
		uint64_t type;

		if (!name || !pair || !parse_digits(text_trim(pair), 10, &type)) {
			dump_note(h->dump, "skipped '%.80s' in the header's PMUs",
				  text_or_empty(name));
			is_whole = false;
		} else if (type >= first_type_of_perf) {
			ARENA_PUSH(&h->arena, &of_perf, name);
		} else {
			put_in_pmu(h, name, "type", text_trim(pair));
		}
	}
	h->dump->lists_all_pmus |= is_whole;
	dump_note_names(h->dump, "skipped PMUs that are perf's own, not the kernel's", &of_perf);
}

static void read_caps(struct perf_header *h, const char *pmu, char *rest)
{
	for (char *pair; (pair = text_next(&rest, ","));) {
		const char *name = text_next(&pair, "=");

		if (name && pair)
			put_in_pmu(h, pmu, arena_printf(&h->arena, "caps/%s", name),
				   text_trim(pair));
	}
}

/* The header has x86's and POWER's numbers in decimal; PERF_CPUID has most in hex. */
static void read_cpuid(struct perf_header *h, const char *text)
{
	char *rest = arena_strdup(&h->arena, text);
	const char *first = text_or_empty(text_next(&rest, ","));
	struct arena *arena = &h->dump->tree->arena;
	uint64_t numbers[4];
	size_t n = 0;

	for (const char *part; n < ARRAY_SIZE(numbers) && (part = text_next(&rest, ",")); n++)
		if (!parse_digits(part, 10, &numbers[n]))
			n = ARRAY_SIZE(numbers);
	if (n == 3)
		h->dump->cpuid = arena_printf(arena, "%s-%" PRIu64 "-%" PRIX64 "-%" PRIX64, first,
					      numbers[0], numbers[1], numbers[2]);
	else if (n == 1 && parse_digits(first, 10, &numbers[1]))
		h->dump->cpuid =
			arena_printf(arena, "%04" PRIx64 "%04" PRIx64, numbers[1], numbers[0]);
	else
		h->dump->cpuid = arena_strdup(arena, text);
	h->facts++;
}

/* A line whose key is a node's or a PMU's name, and then @what. */
static void read_named(struct perf_header *h, const char *name, const char *what, char *value)
{
	const int node = name_number(name, "node", MAX_NODES);
	const char *total = startswith(value, "total = ");

	if (node >= 0 && streq(what, "cpu list"))
		put(h, value, NODE_PATH "/node%d/cpulist", node);
	else if (node >= 0 && streq(what, "meminfo") && total)
		put(h,
		    arena_printf(&h->arena, "Node %d MemTotal: %.*s", node,
				 (int)strcspn(total, ","), total),
		    NODE_PATH "/node%d/meminfo", node);
	else if (streq(what, "cpu list"))
		put_in_pmu(h, name, "cpus", value);
	else if (streq(what, "pmu capabilities"))
		read_caps(h, name, value);
	else if (streq(name, "sibling"))
		read_siblings(h, what, value);
	else if (streq(name, "CPU") && name_number(what, "", MAX_CPUS) >= 0)
		read_ids(h, name_number(what, "", MAX_CPUS), value);
}

static void read_line(struct perf_header *h, char *line)
{
	char *value = strchr(line, ':');

	if (!value) {
		read_cache(h, line);
		return;
	}
	*value = '\0';
	value = text_trim(value + 1);

	char *key = text_trim(line);

	if (streq(value, "not available")) {
		return;
	} else if (streq(key, "pmu mappings")) {
		read_mappings(h, value);
	} else if (streq(key, "cpuid")) {
		read_cpuid(h, value);
	} else if (streq(key, "cpudesc")) {
		h->dump->model = arena_strdup(&h->dump->tree->arena, value);
	} else if (streq(key, "os release")) {
		dump_set_kernel(h->dump, value);
	} else if (streq(key, "arch")) {
		summary_offer(&h->dump->summary, SUMMARY_ARCHITECTURE,
			      arena_strdup(&h->dump->tree->arena, value));
	} else if (streq(key, "nrcpus avail")) {
		parse_u64(value, &h->cpus);
	} else if (streq(key, "nrcpus online")) {
		parse_u64(value, &h->cpus_online);
	} else if (strchr(key, ' ')) {
		const char *name = text_next(&key, " ");

		read_named(h, name, text_trim(key), value);
	}
}

static void put_cpus(struct perf_header *h)
{
	AUTO_BUF struct buf list = { 0 };

	if (!h->cpus || h->cpus > MAX_CPUS)
		return;
	if (!cpuset_count(&h->online)) {
		dump_note(h->dump,
			  "the header has no topology; 'perf report --header-only -I' prints it");
		if (!h->cpus_online || h->cpus_online > h->cpus)
			h->cpus_online = h->cpus;
		h->online = cpus_up_to((int)h->cpus_online);
	}
	cpuset_print_list(&h->online, &list);
	put(h, list.data, CPU_PATH "/online");
	put(h, h->cpus > 1 ? arena_printf(&h->arena, "0-%d", (int)h->cpus - 1) : "0",
	    CPU_PATH "/present");
}

/* Mail wraps a long line, and the rest then lacks its '#'. */
static bool continues(const struct buf *line, const char *next)
{
	return *next && *next != '#' &&
	       (strchr(next, '=') || strchr("=,", line->data[line->size - 1]));
}

/* A comment in some other text is not taken for a header's line. */
static bool has_header(const struct paste *paste)
{
	VEC_EACH(line, &paste->lines)
		if (*line->text == '#' &&
		    (strstr(line->text, "nrcpus") || strstr(line->text, "mappings:") ||
		     startswith(line->text, "# cpuid :")))
			return true;
	return false;
}

/* Reads the line at *@index, and any that go on with it. */
static void read_wrapped_line(struct perf_header *h, struct paste *paste, size_t *index)
{
	const char *text = paste->lines.at[*index].text;
	const bool is_pairs = strstr(text, "pmu mappings:") || strstr(text, "capabilities:");
	AUTO_BUF struct buf line = { 0 };

	buf_puts(&line, text + 1);
	paste_take(paste, *index, "a perf header");
	while (is_pairs && continues(&line, text_or_empty(paste_text(paste, *index + 1)))) {
		buf_printf(&line, " %s", paste_text(paste, ++*index));
		paste_take(paste, *index, "a perf header");
	}
	read_line(h, line.data);
}

int read_perf_header(struct paste *paste, struct error *err)
{
	if (!has_header(paste))
		return 0;

	AUTO_FREE struct perf_header *h = xcalloc(1, sizeof(*h));

	h->dump = paste->dump;
	for (size_t i = 0; i < paste->lines.n && h->facts < MAX_DUMP_ENTRIES; i++) {
		const char *text = text_or_empty(paste_text(paste, i));

		/* IBM Z's /proc/cpuinfo has a line "# processors". */
		if (text[0] == '#' && text[1] && !startswith(text, "# processors"))
			read_wrapped_line(h, paste, &i);
	}
	put_cpus(h);
	arena_free(&h->arena);
	if (h->facts >= MAX_DUMP_ENTRIES)
		return error_set(err, -E2BIG,
				 "the header describes more files than the limit of %d",
				 MAX_DUMP_ENTRIES);
	paste->facts += (size_t)h->facts;
	return 0;
}
