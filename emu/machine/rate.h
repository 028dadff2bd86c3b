/* The "count." keys: what a profile says outright that an event counts. */
#pragma once

#include "base/error.h"
#include "emu/event/attr.h"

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

/* NULL if there is none. */
const struct rate *rates_find(const struct rates *rates, const struct config *config);
/* Whether its factor is a number of events in each nanosecond. */
bool rate_is_on_clock(const struct rate *rate);
