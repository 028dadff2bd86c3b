/* Which events get a counter, and for what share of the time. Pure. */
#pragma once

#include "emu/kernel/placement.h"

/* Groups are offered the counters in this order. */
enum rank {
	RANK_CPU_PINNED,
	RANK_TASK_PINNED,
	RANK_CPU_FLEXIBLE,
	RANK_TASK_FLEXIBLE,
	RANKS
};

/* An enabled group. */
struct contender {
	const struct placement *members;
	size_t count;
	enum rank rank;
	bool exclusive;
	double share; /* The result: 0 to 1. A pinned group with 0 is in the error state. */
};

enum {
	AVERAGE_ROTATION = -1
};

/* Whether these events fit the empty PMU together. */
bool counters_fit(const struct driver *driver, const struct placement *members, size_t count);
/* Sets the shares after @rotations turns of the flexible groups, or their average over all. */
void schedule(const struct driver *driver, struct contender *contenders, size_t count,
	      int64_t rotations);
