/* What /proc has counted for one task since its birth. */
#pragma once

#include <sys/types.h>

#include "emu/event/attr.h"

enum measure {
	MEASURE_NOTHING, /* It stays 0. */
	MEASURE_TIME,    /* On a CPU, in nanoseconds. */
	MEASURE_FAULTS,
	MEASURE_MINOR_FAULTS,
	MEASURE_MAJOR_FAULTS,
	MEASURE_SWITCHES,
	MEASURE_MIGRATIONS,
	MEASURES
};

/* Finds the measure that stands for a software event. False if this host's /proc has none. */
bool measure_for_event(const struct perf_event_attr *attr, enum measure *ret);
/* False if the task has gone. The time of a task that is running may be a tick behind. */
bool task_measure(pid_t task, enum measure measure, uint64_t *ret);
