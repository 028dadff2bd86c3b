/* Which of the host's events a machine's event is counted from, and at what rate. */
#pragma once

#include "emu/backing/host.h"
#include "emu/machine/pmu.h"

enum probe_target {
	PROBE_NOTHING,
	PROBE_FUNCTION, /* config1, unless it is 0, points at a function's name... */
	PROBE_FILE,     /* ...or at a path. */
};

enum rate_origin {
	RATE_FROM_KEY, /* A "count." key, or "host". */
	RATE_FROM_WORKLOAD,
	RATE_BY_DEFAULT,
};

struct count_source {
	uint32_t type; /* The host's event. */
	struct config config;
	long double factor; /* Where it changes with the workload, its mean. See clock_rate.h. */
	enum rate_origin origin;
	bool is_fixed; /* It reads @fixed once the clock has run. */
	uint64_t fixed;
	enum probe_target probe;
};

/* A steady rate on the clock, different for each config. */
struct count_source count_source_default(const struct config *config, bool of_task);
/* The rate that the workload gives the event or, where the PMU has none, that steady one. */
struct count_source count_source_on_clock(const struct pmu *pmu, const struct config *config,
					  bool of_task);
/* The source that the profile gives the event. Fails where the host has no such event. */
int count_source_find(struct host *host, const struct pmu *pmu, const struct config *config,
		      bool of_task, struct count_source *ret, struct error *err);
bool count_source_is_clock(const struct count_source *source);

/* What the machine counts while the host counts @amount. */
long double count_source_scale(const struct count_source *source, long double amount);
/* The nearest value that a counter can hold. */
uint64_t count_round(long double count);
