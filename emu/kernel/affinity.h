/* Each task's mask of the machine's CPUs. */
#pragma once

#include "emu/backing/host.h"

/* All zero is empty. */
struct affinities {
	struct map by_thread;
	VEC(struct task_history *) all;
};

void affinities_free(struct affinities *affinities);

/* The online CPUs that @thread may run on; never none. It is on the first of them. */
void affinity_get(struct affinities *affinities, const struct cpuset *online, pid_t thread,
		  struct cpuset *ret);
void affinity_set(struct affinities *affinities, pid_t thread, const struct cpuset *mask);
/* Keeps @thread to the host's CPUs that stand in for @mask. */
int affinity_pin(const struct host *host, pid_t thread, const struct cpuset *mask);
