/* The ways to ask a PMU something. Each closes the events that it opens. */
#pragma once

#include <stddef.h>

#include "tools/oracle/grid/attr.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* The two arguments "events, count", from a list of attrs. */
#define EVENTS(...)                                      \
	(const struct perf_event_attr[]){ __VA_ARGS__ }, \
		LENGTH(((const struct perf_event_attr[]){ __VA_ARGS__ }))

enum {
	MAX_EVENTS = 20 /* In one question. No x86 PMU has this many counters. */
};

struct grid_answer {
	char text[MAX_EVENTS + 20];
};

/* Prints "PMU QUESTION: ANSWER". */
__attribute__((format(printf, 3, 4))) void
report(const struct grid_pmu *pmu, struct grid_answer answer, const char *question, ...);

bool opens_alone(const struct grid_pmu *pmu, struct perf_event_attr attr);

/* "ok", or an errno. */
struct grid_answer try_alone(const struct grid_pmu *pmu, struct perf_event_attr attr);
/* "ok", or "ERRNO at N" for the first member that is refused. */
struct grid_answer try_group(const struct grid_pmu *pmu, const struct perf_event_attr *events,
			     size_t count);
/*
 * Adds copies of @member to @leader's group until one is refused. The answer is the leader's errno,
 * or "fits N" with the size of the group, and then the errno unless it is EINVAL.
 */
struct grid_answer fill_group(const struct grid_pmu *pmu, struct perf_event_attr leader,
			      struct perf_event_attr member);
/* The same, where the leader is a copy too. */
struct grid_answer try_copies(const struct grid_pmu *pmu, struct perf_event_attr attr);
/*
 * Pins and enables the events in turn. The answer is "ERRNO at N", or a letter for each event: "r"
 * if it ran, "-" if it did not, and "e" if it is in the error state.
 */
struct grid_answer try_pinned(const struct grid_pmu *pmu, const struct perf_event_attr *events,
			      size_t count);
