#include "fs/render/proc_stat.h"

#include <inttypes.h>

#include "base/io.h"
#include "base/text.h"

enum {
	COLUMNS = 10
};

struct times {
	uint64_t columns[COLUMNS];
};

static void print_times(const struct times *times, struct buf *out)
{
	for (size_t i = 0; i < COLUMNS; i++)
		buf_printf(out, " %" PRIu64, times->columns[i]);
	buf_putc(out, '\n');
}

int procstat_print(const struct tree *tree, struct buf *out)
{
	const struct tree_node *list = tree_find(tree->root, "sys/devices/system/cpu/online");
	AUTO_VEC VEC(struct times) host = { 0 };
	AUTO_BUF struct buf text = { 0 };
	AUTO_BUF struct buf lines = { 0 };
	struct times total = { 0 };
	struct cpuset online = { 0 };
	struct error ignored;
	const int r = io_read_file("/proc/stat", MAX_PROFILE_SIZE, &text, &ignored);
	char *rest = text.data;

	if (r < 0)
		return r;
	while (rest && startswith(rest, "cpu")) {
		char *line = strsep(&rest, "\n");
		struct times times = { 0 };
		const bool is_total = streq(text_next(&line, SPACES), "cpu");

		for (size_t i = 0; i < COLUMNS; i++)
			parse_u64(text_next(&line, SPACES) ?: "0", &times.columns[i]);
		if (!is_total)
			VEC_PUSH(&host, times);
	}
	if (list && host.n)
		cpuset_parse(list->data, &online, &ignored);
	for (int cpu = cpuset_next(&online, 0); host.n && cpu >= 0;
	     cpu = cpuset_next(&online, cpu + 1)) {
		const struct times *times = &host.at[(size_t)cpu % host.n];

		for (size_t i = 0; i < COLUMNS; i++)
			total.columns[i] += times->columns[i];
		buf_printf(&lines, "cpu%d", cpu);
		print_times(times, &lines);
	}
	buf_puts(out, "cpu ");
	print_times(&total, out);
	buf_printf(out, "%s%s", buf_text(&lines), rest ?: "");
	return 0;
}
