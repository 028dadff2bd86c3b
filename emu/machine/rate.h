/* The "count." keys: what a profile says outright that an event counts. */
#pragma once

#include "emu/event/attr.h"
#include "emu/profile/key.h"

struct rate {
	const char *event;
	struct config config;
	const char *host_event; /* NULL for a fixed count. */
	double factor;
	uint64_t fixed;
	struct where where;
};

/* Later keys come first. */
DEFINE_VEC(rates, struct rate);

/* Its object is a struct pmu_def. An inherited key may name an event that the PMU lacks. */
extern const struct key_type key_type_count;

/* NULL if there is none. */
const struct rate *rates_find(const struct rates *rates, const struct config *config);
