/* How fast an event that follows a clock counts: in each phase, and in the modes that it counts. */
#pragma once

#include "emu/backing/count_source.h"

/*
 * NULL if @source is no clock, or is a fixed count. @attr has the exclusions. @host must outlive
 * it. Times below are on the host's clock.
 */
struct clock_rate *clock_rate_new(const struct host *host, const struct pmu_def *def,
				  const struct config *config, const struct count_source *source,
				  const union attr *attr);
/* @rate may be NULL. */
void clock_rate_free(struct clock_rate *rate);

/* The events in each nanosecond of the clock, on average from one time to another. */
double clock_rate_between(const struct clock_rate *rate, uint64_t from, uint64_t to);
double clock_rate_now(const struct clock_rate *rate);
/* The same, whatever mode the CPU is in. A sample's period needs this one. */
double clock_rate_now_in_any_mode(const struct clock_rate *rate);
/* The share of the time that a CPU with no task is awake. */
double clock_rate_idle_load(const struct clock_rate *rate, uint64_t time);
