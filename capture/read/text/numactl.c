#include "capture/read/text/numactl.h"

#include <inttypes.h>

static void put(struct paste *paste, int node, const char *name, const char *value)
{
	AUTO_FREE char *path = xasprintf(NODE_PATH "/node%d/%s", node, name);

	dump_put_line(paste->dump, paste->dump->tree->root, path, value);
	paste->dump->topology_is_partial = true;
	paste->facts++;
}

static bool is_numbers(const char *text)
{
	return !text[strspn(text, DIGITS " \t")];
}

/* People shorten the list, as in "0-7 16-23" or "0 2 ... 14". Says whether it is one. */
static bool parse_cpus(char *text, struct cpuset *ret)
{
	bool is_elided = false;
	int last = -1;
	int step = 1;

	for (const char *word; (word = text_next(&text, SPACES ","));) {
		struct error ignored;
		struct cpuset cpus;

		if (startswith(word, "..")) {
			is_elided = true;
			continue;
		}
		if (cpuset_parse(word, &cpus, &ignored) < 0)
			return false;

		const int next = cpuset_next(&cpus, 0);

		if (is_elided && (last < 0 || next <= last || (next - last) % step))
			return false;
		for (int cpu = last; is_elided && cpu < next; cpu += step)
			cpuset_add(ret, cpu);
		if (!is_elided && last >= 0)
			step = MAX(next - last, 1);
		cpuset_unite(ret, &cpus);
		last = cpuset_last(&cpus);
		is_elided = false;
	}
	return !is_elided;
}

/* Mail wraps a long list, so the lines after the one at *@index may go on with it. */
static bool read_cpus(struct paste *paste, size_t *index, int node, const char *first)
{
	AUTO_BUF struct buf numbers = { 0 };
	AUTO_BUF struct buf list = { 0 };
	struct cpuset cpus = { 0 };
	size_t last = *index;

	buf_printf(&numbers, "%s ", first);
	for (const char *more; (more = paste_text(paste, last + 1)) && is_numbers(more); last++)
		buf_printf(&numbers, "%s ", more);
	if (!parse_cpus(numbers.data, &cpus)) {
		*index = last;
		return false;
	}
	while (*index < last)
		paste_take(paste, ++*index, "numactl");
	cpuset_print_list(&cpus, &list);
	put(paste, node, "cpulist", buf_text(&list));
	return true;
}

/* "node 0 cpus: 0 1", "node 0 size: 4096 MB" or "node 0 free: 2048 MB" */
static bool read_node(struct paste *paste, size_t *index, const char *line)
{
	AUTO_FREE char *copy = xstrdup(line);
	char *rest = copy;
	uint64_t mib;

	if (!streq(text_next_word(&rest), "node"))
		return false;

	const int node = name_number(text_next_word(&rest), "", MAX_NODES);
	const char *key = text_next_word(&rest);

	if (node < 0)
		return false;
	if (streq(key, "cpus:"))
		return read_cpus(paste, index, node, text_rest(rest));
	if (streq(key, "size:") && parse_digits(text_next_word(&rest), 10, &mib) &&
	    mib <= UINT32_MAX && streq(text_rest(rest), "MB")) {
		AUTO_FREE char *total =
			xasprintf("Node %d MemTotal: %" PRIu64 " kB", node, mib << 10);

		put(paste, node, "meminfo", total);
		return true;
	}
	return streq(key, "free:");
}

/* "0:  10  21", with as many distances as the table has @columns. */
static bool read_distances(struct paste *paste, const char *line, size_t columns)
{
	AUTO_FREE char *copy = xstrdup(line);
	AUTO_BUF struct buf distances = { 0 };
	char *rest = copy;
	const int node = name_number(strsep(&rest, ":"), "", MAX_NODES);
	size_t count = 0;

	if (node < 0 || !rest || !is_numbers(rest))
		return false;
	for (const char *word; (word = text_next(&rest, SPACES)); count++)
		buf_printf(&distances, "%s%s", count ? " " : "", word);
	if (count != columns)
		return false;
	put(paste, node, "distance", distances.data);
	return true;
}

/* The number of nodes in the table's heading, "node 0 1"; or 0 for any other line. */
static size_t count_columns(const char *line)
{
	const char *numbers = startswith(line, "node");
	size_t count = 0;

	if (!numbers || !is_numbers(numbers))
		return 0;
	for (const char *at = numbers; (at = strpbrk(at, DIGITS)); at += strspn(at, DIGITS))
		count++;
	return count;
}

/* "available: 2 nodes (0-1)" may be all that is left of the later nodes. */
static void note_unshown_nodes(struct dump *dump, long available)
{
	long shown = 0;

	TREE_EACH(node, dump_directory(dump, NODE_PATH))
		if (tree_child(node, "cpulist"))
			shown++;
	if (shown < available)
		dump_note(dump, "skipped %ld of numactl's %ld nodes: their CPUs are not shown",
			  available - shown, available);
}

void read_numactl(struct paste *paste)
{
	size_t columns = 0;
	long available = 0;

	for (size_t i = 0; i < paste->lines.n; i++) {
		const char *line = paste_text(paste, i);
		const size_t index = i;

		if (!line)
			continue;
		if (columns && read_distances(paste, line, columns)) {
			paste_take(paste, index, "numactl");
			continue;
		}
		columns = count_columns(line);
		if (startswith(line, "available: ") && strstr(line, " nodes (")) {
			available = strtol(line + strlen("available: "), NULL, 10);
			paste_take(paste, index, "numactl");
		}
		if (columns || streq(line, "node distances:") ||
		    (startswith(line, "node") && read_node(paste, &i, line)))
			paste_take(paste, index, "numactl");
	}
	note_unshown_nodes(paste->dump, available);
}
