/* One PMU's counters, and the events that have been given one. Pure. */
#pragma once

#include "emu/machine/driver.h"

enum {
	MAX_COUNTERS = MAX_GENERAL_COUNTERS + MAX_FIXED_COUNTERS
};

/* It owns no memory, so a copy serves to try a group and to go back if the group does not fit. */
struct counter_set {
	const struct driver *driver;
	uint64_t usable;
	uint64_t busy;
	/* For each busy counter, all the counters that its event could use. */
	uint64_t allowed[MAX_COUNTERS];
};

/* A PMU with no event on it, whose last @taken general counters are somebody else's. */
struct counter_set counter_set_empty(const struct driver *driver, int taken);

/* Says whether all of these events found room. If they did not, @set is left half changed. */
bool counter_set_add(struct counter_set *set, const struct placement *events, size_t count);
