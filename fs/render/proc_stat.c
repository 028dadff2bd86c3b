#include "fs/render/proc_stat.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/io.h"
#include "base/text.h"

enum {
	COLUMNS = 10
};

struct cpu_times {
	uint64_t columns[COLUMNS];
	char text[COLUMNS * sizeof(" 18446744073709551615")]; /* See spell_times(). */
};

/* By CPU. One that the file lacks has zeros. */
DEFINE_VEC(host_times, struct cpu_times);

static void parse_cpu_line(char *line, struct host_times *host)
{
	const char *number = startswith(text_next(&line, SPACES), "cpu");
	uint64_t cpu;

	/* The line of totals has no number. */
	if (!parse_u64(number, &cpu) || cpu >= MAX_CPUS)
		return;
	while (host->n <= cpu)
		VEC_PUSH(host, (struct cpu_times){ 0 });
	for (size_t i = 0; i < COLUMNS; i++) {
		const char *word = text_next(&line, SPACES);

		if (word)
			parse_u64(word, &host->at[cpu].columns[i]);
	}
}

/* Many of the machine's CPUs show one of the host's, so its text is made only once. */
static const char *spell_times(struct cpu_times *times)
{
	size_t used = 0;

	if (*times->text)
		return times->text;
	for (size_t i = 0; i < COLUMNS; i++)
		used += (size_t)snprintf(times->text + used, sizeof(times->text) - used,
					 " %" PRIu64, times->columns[i]);
	return times->text;
}

int proc_stat_print(const struct tree *tree, const struct host_cpus *host, struct buf *out)
{
	const struct tree_node *list = tree_find(tree->root, "sys/devices/system/cpu/online");
	AUTO_VEC struct host_times host_times = { 0 };
	AUTO_BUF struct buf text = { 0 };
	AUTO_BUF struct buf lines = { 0 };
	struct cpu_times total = { 0 };
	struct cpuset online = { 0 };
	struct error ignored;
	const int r = io_read_file("/proc/stat", MAX_PROFILE_SIZE, &text, &ignored);
	char *rest = text.data;

	if (r < 0)
		return r;
	while (rest && startswith(rest, "cpu"))
		parse_cpu_line(strsep(&rest, "\n"), &host_times);
	if (list)
		cpuset_parse(list->data, &online, &ignored);

	if (host_times.n == 0)
		VEC_PUSH(&host_times, (struct cpu_times){ 0 });

	CPUSET_EACH(cpu, &online) {
		/* A container's file may number its CPUs from 0, whichever they really are. */
		struct cpu_times *times =
			&host_times.at[(size_t)host_cpu_for(host, cpu) % host_times.n];

		for (size_t i = 0; i < COLUMNS; i++)
			total.columns[i] += times->columns[i];
		buf_printf(&lines, "cpu%d%s\n", cpu, spell_times(times));
	}
	buf_printf(out, "cpu %s\n", spell_times(&total));
	buf_puts(out, buf_text(&lines));
	if (rest)
		buf_puts(out, rest);
	return 0;
}
