/* One PMU's counters and shared registers, and the events that have been given them. Pure. */
#pragma once

#include "emu/kernel/placement.h"

enum {
	MAX_COUNTERS = MAX_GENERAL_COUNTERS + MAX_FIXED_COUNTERS
};

/* It owns no memory, so a copy serves to try a group and to go back if the group does not fit. */
struct counter_set {
	const struct driver *driver;
	uint64_t usable;

	/* driver->assignment says which of these is in use. */
	union {
		struct {
			uint64_t busy;
			/* For each busy counter, all the counters that its event could use. */
			uint64_t allowed[MAX_COUNTERS];
		} any_fit;
		struct {
			/* Those with the fewest counters first, and otherwise as they came. */
			struct constraint events[MAX_COUNTERS];
			size_t count;
		} sorted;
	};

	uint64_t busy_registers;
	uint64_t shared_registers; /* Those of the busy ones that another event may join. */
	uint64_t register_values[MAX_REGISTERS];
};

/* A PMU with no event on it, whose last @taken general counters are somebody else's. */
void counter_set_init(struct counter_set *set, const struct driver *driver, int taken);

/* Says whether all of these events found room. If they did not, @set is left half changed. */
bool counter_set_add(struct counter_set *set, const struct placement *events, size_t count);

/*
 * The registers alone, for one more event. It gives NULL if the event got them, and otherwise the
 * name of the first one that it asked for in vain.
 */
const char *counter_set_take_registers(struct counter_set *set, const struct placement *event);
