/* The script for a reporter, and the reader of what it writes. */
#include "capture/read/shown_files.h"

/* It names the files that it takes: dump_patterns has the same ones. */
const char capture_script[] =
	"(export LC_ALL=C; P=/sys/bus/event_source/devices S=/sys/devices/system; C=\"$S/cpu/cpu[0-9]*\"\n"
	"show() { printf '%s\\n' \"$@\" | xargs head -n 99999 /dev/null; }\n"
	"echo '" SCRIPT_FIRST_LINE "'; ls -ldn $P/* $C/node[0-9]* /sys/bus/pci/devices/*\n"
	"find $P/*/ ! -type f -exec ls -ldn {} +; find $P/*/ -type f -exec head -n 99999 /dev/null {} +\n"
	"for f in vendor device class numa_node local_cpulist local_cpus; do show $P/*/../$f; done\n"
	"for f in online present possible kernel_max isolated dispatching smt/control; do show $S/cpu/$f; done\n"
	"for f in cpu_capacity address configure dedicated polarization; do show $C/$f; done\n"
	"show $C/topology/*_id $C/topology/*_list $C/cache/index*/[!u]* $C/regs/identification/*idr_el1\n"
	"show $C/cpufreq/*_freq* $C/cpufreq/scaling_[dg]* $S/node/[hop]* $S/node/node*/cpulist\n"
	"show $S/node/node*/distance $S/node/node*/meminfo /proc/sys/kernel/perf_event_paranoid /proc/sys/kernel/nmi_watchdog\n"
	"printf '\\n==> /proc/cpuinfo <==\\n'; sed '/^[Ss]erial/d; s/\\(identification *[:=] \\)[0-9A-F]*/\\1000000/' /proc/cpuinfo\n"
	"printf '\\n" SCRIPT_LAST_LINE
	"\\n') >pmufs-dump.txt 2>/dev/null; echo 'Please attach pmufs-dump.txt'\n";

#define BEFORE_PATH "\n==> "
#define AFTER_PATH " <==\n"

/* The next "\n==> PATH <==\n", or @end. */
static const char *next_title(const char *at, const char *end, const char **content)
{
	for (; (at = memmem(at, (size_t)(end - at), BEFORE_PATH, strlen(BEFORE_PATH))); at++) {
		const char *newline = memchr(at + 1, '\n', (size_t)(end - at - 1));

		if (newline && newline - at > (ptrdiff_t)strlen(BEFORE_PATH AFTER_PATH) - 1 &&
		    startswith(newline + 1 - strlen(AFTER_PATH), AFTER_PATH)) {
			*content = newline + 1;
			return at;
		}
	}
	return end;
}

void finds_add_script(struct finds *finds, const char *data, size_t size)
{
	const char *end = data + size;
	const char *content = NULL;
	const char *title = next_title(data, end, &content);
	char *listing = arena_copy(&finds->arena, data, (size_t)(title - data));

	for (const char *line; (line = text_next(&listing, "\n"));)
		finds_add_listing(finds, NULL, line, true);
	while (title != end) {
		const char *start = content;
		const char *name = title + strlen(BEFORE_PATH);
		const char *path =
			finds_locate(finds, NULL,
				     arena_copy(&finds->arena, name,
						(size_t)(start - name) - strlen(AFTER_PATH)));

		title = next_title(start, end, &content);
		if (path)
			ARENA_PUSH(&finds->arena, &finds->all,
				   (struct find){ path, TREE_FILE, start, (size_t)(title - start),
						  true, true });
	}
}
