/* The PMUs that the grids ask, as sysfs describes them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PMU_DIRECTORY "/sys/bus/event_source/devices"

/* A PMU, and the pid and cpu with which its events are opened. */
struct grid_pmu {
	const char *name;
	uint32_t type;
	uint64_t extended_type; /* The upper half of a generic event's config; 0 unless hybrid. */
	int pid;
	int cpu;
};

/* The number with which a PMU's file starts, or -1 if there is no such file. */
int pmu_file_number(const char *pmu, const char *file);
bool pmu_name_starts_with(const struct grid_pmu *pmu, const char *prefix);

/* Prints every file of every PMU. */
void print_tree(void);
