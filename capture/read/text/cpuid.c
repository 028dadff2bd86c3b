#include "capture/read/text/cpuid.h"

#include "capture/leaves.h"

#define READ_AS "CPUID leaves"

/* "CPU 3:", or "CPU:" where cpuid was asked for one only. */
static bool parse_heading(const char *line, int *cpu)
{
	if (streq(line, "CPU:")) {
		*cpu = UNNAMED_CPU;
		return true;
	}
	if (!startswith(line, "CPU ") || !endswith(line, ":"))
		return false;

	AUTO_FREE char *name = xstrndup(line, strlen(line) - 1);

	*cpu = name_number(name, "CPU ", MAX_CPUS);
	return *cpu >= 0;
}

/* Gives how many lines it takes, or 0. Mail wraps a line of "cpuid -r" before its last register. */
static size_t parse_leaf(const struct paste *paste, size_t index, struct cpuid_leaf *ret)
{
	const char *line = paste_text(paste, index);
	const char *next = paste_text(paste, index + 1);

	if (!line)
		return 0;
	if (leaf_parse_raw_line(line, ret) || leaf_parse_hwloc_line(line, ret))
		return 1;
	if (!next || !startswith(line, "0x"))
		return 0;

	AUTO_FREE char *joined = xasprintf("%s %s", line, next);

	return leaf_parse_raw_line(joined, ret) ? 2 : 0;
}

void read_cpuid(struct paste *paste)
{
	int cpu = UNNAMED_CPU;

	for (size_t i = 0; i < paste->lines.n; i++) {
		const char *line = paste_text(paste, i);
		struct cpuid_leaf leaf;
		int named;

		if (!line)
			continue;
		if (parse_heading(line, &named) &&
		    parse_leaf(paste, paste_skip_gap(paste, i + 1), &leaf)) {
			cpu = named;
			paste_take(paste, i, READ_AS);
		} else if (startswith(line, "# mask e[abcd]x")) {
			cpu = UNNAMED_CPU;
			paste_take(paste, i, READ_AS);
		} else {
			const size_t lines = parse_leaf(paste, i, &leaf);

			if (lines)
				dump_add_leaf(paste->dump, cpu, &leaf);
			for (size_t taken = 0; taken < lines; taken++)
				paste_take(paste, i + taken, READ_AS);
		}
	}
	if (dump_first_leaves(paste->dump))
		paste->facts++;
}
