/* What an event needs of its PMU in order to count: a counter, and perhaps some registers. Pure. */
#pragma once

#include "emu/machine/pmu.h"

struct register_use {
	struct register_choices choices;
	uint64_t value; /* What the event writes to it. */
};

struct placement {
	struct constraint constraint;
	struct register_use registers[MAX_EVENT_REGISTERS];
	size_t register_count;
};

/* Applies the rules "place", "narrow" and "register" of @def's driver. */
struct placement placement_of(const struct pmu_def *def, const struct subject *subject);
