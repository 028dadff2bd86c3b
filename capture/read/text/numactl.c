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

/* Mail wraps a long list, so the lines after the one at *@index may go on with it. */
static bool read_cpus(struct paste *paste, size_t *index, int node, const char *first)
{
	AUTO_BUF struct buf numbers = { 0 };
	AUTO_BUF struct buf list = { 0 };
	struct cpuset cpus = { 0 };

	if (!is_numbers(first))
		return false;
	buf_printf(&numbers, "%s ", first);
	for (const char *more; (more = paste_text(paste, *index + 1)) && is_numbers(more);) {
		buf_printf(&numbers, "%s ", more);
		paste_take(paste, ++*index, "numactl");
	}

	char *rest = numbers.data;

	for (const char *word; (word = text_next(&rest, SPACES));) {
		const int cpu = name_number(word, "", MAX_CPUS);

		if (cpu >= 0)
			cpuset_add(&cpus, cpu);
	}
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

void read_numactl(struct paste *paste)
{
	size_t columns = 0;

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
		if (columns || streq(line, "node distances:") ||
		    (startswith(line, "available: ") && strstr(line, " nodes (")) ||
		    (startswith(line, "node") && read_node(paste, &i, line)))
			paste_take(paste, index, "numactl");
	}
}
