/* A call of perf_event_open, and the verdict on it. */
#pragma once

#include <sys/types.h>

#include "emu/event/read_format.h"
#include "emu/kernel/placement.h"
#include "emu/machine/state.h"

/* An event that was accepted. */
struct event_spec {
	union attr attr; /* As requested. */
	const struct pmu *pmu;
	struct config config; /* As the PMU sees it. */
	struct placement placement;
	pid_t task;
	int cpu; /* After any move. */
	bool enabled;
	bool awaits_exec; /* It was opened disabled, with enable_on_exec. */
};

enum group_state {
	GROUP_NONE,
	GROUP_BAD_FD,
	GROUP_OF_SIBLING, /* group_fd is an event, but leads no group. */
	GROUP_OF_LEADER
};

struct open_request {
	union attr attr; /* It has passed check_attr_size(). */
	pid_t task;      /* NO_TASK for a CPU-wide or cgroup event. */
	int cpu;
	uint64_t flags;
	bool lacks_cgroup; /* PID_CGROUP came with -1. */
	bool task_is_missing;
	bool unprivileged;
	uint64_t max_sample_rate;
	enum group_state group;
	/* With a group: group_fd's event, then its siblings. */
	const struct event_spec *const *members;
	size_t member_count;
};

static inline bool joins_group(const struct open_request *request)
{
	return request->group != GROUP_NONE && !(request->flags & PERF_FLAG_FD_NO_GROUP);
}

/* How many events the group that @request joins has so far; 0 if it joins none. */
size_t joined_members(const struct open_request *request);

/*
 * branch_sample_type as a driver sees it: 0 without a branch stack, and with the privilege levels
 * of the event itself if it names none.
 */
uint64_t branch_filter(const union attr *attr);

struct verdict {
	int error; /* 0, or a positive errno and @why. */
	char why[256];
	struct event_spec event; /* After a refusal, only its pmu (or NULL) and config. */
	struct subject subject;  /* For further rules. It points into the request. */
};

/* Writes the errno and its reason into @verdict, and returns false. */
PRINTF_LIKE(3, 4) bool refuse(struct verdict *verdict, int error, const char *format, ...);

static inline bool pmu_is_hardware(const struct pmu *pmu)
{
	return pmu->def->driver.context != CONTEXT_SOFTWARE;
}
