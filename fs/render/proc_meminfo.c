#include "fs/render/proc_meminfo.h"

#include <inttypes.h>

#include "base/io.h"
#include "base/limits.h"
#include "base/lines.h"
#include "base/text.h"

/* The other lines are sizes, limits, or amounts of something else than RAM. */
static bool is_part_of_total(const char *line)
{
	static const char *const others[] = { "Swap", "Vmalloc", "Commit", "Hugepagesize" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (startswith(line, others[i]))
			return false;
	return endswith(line, " kB") && strchr(line, ':');
}

int proc_meminfo_print(uint64_t total_kib, struct buf *out)
{
	AUTO_BUF struct buf text = { 0 };
	struct error ignored;
	const int r = io_read_file("/proc/meminfo", MAX_FILE_SIZE, &text, &ignored);
	char *rest = text.data;
	double share = 1;

	if (r < 0)
		return r;
	for (const char *line; (line = line_next(&rest));) {
		if (!is_part_of_total(line)) {
			buf_printf(out, "%s\n", line);
			continue;
		}

		const char *value = strchr(line, ':') + 1;
		uint64_t kib = strtoull(value, NULL, 10);

		/* This is the first line. */
		if (startswith(line, "MemTotal:")) {
			if (total_kib < kib)
				share = (double)total_kib / (double)kib;
			kib = total_kib;
		} else {
			kib = (uint64_t)((double)kib * share);
		}
		buf_printf(out, "%-15.*s %8" PRIu64 " kB\n", (int)(value - line), line, kib);
	}
	return 0;
}
