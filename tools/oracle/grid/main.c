/*
 * grid [--avoid=FLAG] GRID...
 *
 * Asks an x86 machine's PMUs fixed lists of questions. For each grid it prints "[GRID]", and then a
 * line "QUESTION: ANSWER" for each question. It runs as root, both under Linux in the oracle's
 * guest and under pmufs, so it uses nothing but the C library.
 */
#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/oracle/grid/ask.h"
#include "tools/oracle/grid/core_events.h"
#include "tools/oracle/grid/core_groups.h"
#include "tools/oracle/grid/core_requests.h"
#include "tools/oracle/grid/events.h"
#include "tools/oracle/grid/flags.h"
#include "tools/oracle/grid/random_groups.h"
#include "tools/oracle/grid/uncore.h"

typedef void (*pmu_questions)(const struct grid_pmu *pmu);

enum core_target {
	THIS_TASK,
	WHOLE_CPU,
};

static void run_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET((size_t)cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

static void ask_core_pmu(const char *name, enum core_target target, pmu_questions questions)
{
	const int type = pmu_file_number(name, "type");
	struct grid_pmu pmu = { .name = name, .type = (uint32_t)type, .pid = 0, .cpu = -1 };
	int cpu = 0;

	if (type < 0)
		return;
	if (strcmp(name, "cpu") != 0) {
		pmu.extended_type = (uint64_t)type << 32;
		cpu = pmu_file_number(name, "cpus");
	}
	run_on(cpu);
	if (target == WHOLE_CPU) {
		pmu.pid = -1;
		pmu.cpu = cpu;
	}

	/* While one event stays open, the driver need not set up its buffers for every question. */
	const int idle = open_event(&pmu, generic_event(&pmu, PERF_COUNT_HW_BRANCH_MISSES), -1);

	questions(&pmu);
	if (idle >= 0)
		close_event(idle);
}

static void ask_core_pmus(enum core_target target, pmu_questions questions)
{
	static const char *const names[] = { "cpu", "cpu_core", "cpu_atom", "cpu_lowpower" };

	for (size_t i = 0; i < LENGTH(names); i++)
		ask_core_pmu(names[i], target, questions);
}

/* Whether this is the first PMU of its family, and neither a core's nor the kernel's own. */
static int is_first_uncore(const struct dirent *entry)
{
	static const char *const others[] = { ".",          "cpu",    "software", "breakpoint",
					      "tracepoint", "kprobe", "uprobe" };
	const char *suffix = strrchr(entry->d_name, '_');

	for (size_t i = 0; i < LENGTH(others); i++) {
		if (strncmp(entry->d_name, others[i], strlen(others[i])) == 0)
			return false;
	}
	return !suffix || strtol(suffix + 1, NULL, 10) == 0;
}

static void ask_uncore_pmus(pmu_questions questions)
{
	struct dirent **entries = NULL;
	const int count = scandir(PMU_DIRECTORY, &entries, is_first_uncore, alphasort);

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		struct grid_pmu pmu = {
			.name = name,
			.type = (uint32_t)pmu_file_number(name, "type"),
			.pid = -1,
			.cpu = pmu_file_number(name, "cpumask"),
		};

		if (pmu.cpu < 0)
			pmu.cpu = 0;
		questions(&pmu);
		free(entries[i]);
	}
	free(entries);
}

static void ask_core(const struct grid_pmu *pmu)
{
	ask_core_events(pmu);
	ask_core_groups(pmu);
	ask_core_requests(pmu);
}

static void ask_nothing(const struct grid_pmu *pmu)
{
	(void)pmu;
}

static bool ask_grid(const char *grid)
{
	printf("[%s]\n", grid);
	if (strcmp(grid, "tree") == 0) {
		/* Linux shows 0 in caps/max_precise until some event has been opened. */
		ask_core_pmus(THIS_TASK, ask_nothing);
		print_tree();
	} else if (strcmp(grid, "core") == 0) {
		ask_core_pmus(THIS_TASK, ask_core);
	} else if (strcmp(grid, "wide") == 0) {
		ask_core_pmus(WHOLE_CPU, ask_core);
	} else if (strcmp(grid, "sweep") == 0) {
		ask_core_pmus(THIS_TASK, sweep_core_events);
	} else if (strcmp(grid, "random") == 0) {
		ask_core_pmus(THIS_TASK, ask_random_groups);
	} else if (strcmp(grid, "uncore") == 0) {
		ask_uncore_pmus(ask_uncore);
	} else if (strcmp(grid, "uncore-sweep") == 0) {
		ask_uncore_pmus(sweep_uncore);
	} else {
		return false;
	}
	return true;
}

int main(int argc, char **argv)
{
	static const char avoid_option[] = "--avoid=";

	for (int i = 1; i < argc; i++) {
		if (strncmp(argv[i], avoid_option, strlen(avoid_option)) == 0) {
			avoid_flag(argv[i] + strlen(avoid_option));
		} else if (!ask_grid(argv[i])) {
			fprintf(stderr, "grid: there is no grid '%s'\n", argv[i]);
			return EXIT_FAILURE;
		}
	}
	return EXIT_SUCCESS;
}
