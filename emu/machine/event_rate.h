/* What one event of a machine counts, and what the workload is at a time. */
#pragma once

#include "emu/machine/pmu.h"

/* The "count." key that decides what the event counts, or NULL if the workload does. */
const struct rate *event_own_count(const struct pmu_def *def, const struct config *config);

/*
 * Sets @by_state, which has timeline_states() items, to what the event counts in a nanosecond of
 * each state. Says whether the profile tells; if not, it leaves @by_state alone.
 */
bool event_rates(const struct pmu_def *def, const struct config *config, double *by_state);
/* The same, as the mean over a long run. */
bool event_mean_rate(const struct pmu_def *def, const struct config *config, double *ret);

/* The workload that @def's events show, @time nanoseconds after the start of the run. */
const struct workload *pmu_workload_at(const struct pmu_def *def, uint64_t time);
