/* The one mapping from a machine's CPUs to the host's. */
#pragma once

#include "base/cpuset.h"

struct host_cpus {
	struct cpuset allowed; /* Those that this process may run on. */
	int count;
	uint16_t list[MAX_CPUS]; /* The same CPUs, in ascending order. */
};

/* Reads the calling thread's affinity. There is nothing to release. */
void host_cpus_init(struct host_cpus *host);

/*
 * The host's CPU that stands in for the machine's @cpu: the one with the same number if it is
 * allowed, and otherwise each allowed one in turn.
 */
int host_cpu_for(const struct host_cpus *host, int cpu);
