/* The verdict on a perf_event_open, in the order of Linux 6.1's checks. Pure. */
#pragma once

#include <sys/types.h>

#include "emu/machine/state.h"

enum {
	NO_TASK = -1,
	ANY_CPU = -1,
	FORMAT_LOST = 1 << 4, /* Older headers lack PERF_FORMAT_LOST. */
	MAX_READ_SIZE = 16 * 1024,
};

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
	const struct event_spec *const
		*members; /* With a group: group_fd's event, then its siblings. */
	size_t member_count;
};

static inline bool joins_group(const struct open_request *request)
{
	return request->group != GROUP_NONE && !(request->flags & PERF_FLAG_FD_NO_GROUP);
}

struct verdict {
	int error; /* 0, or a positive errno and @why. */
	char why[256];
	struct event_spec event; /* After a refusal, only its pmu (or NULL) and config. */
	struct subject subject;  /* For further rules. It points into the request. */
};

/* The steps before the attr's members are looked at. @bytes holds @size, if that is legal. */
bool check_open_flags(uint64_t flags, struct verdict *verdict);
bool check_attr_size(const struct machine *machine, const uint8_t *bytes, uint32_t size,
		     struct verdict *verdict);
/* The largest attr.size that is looked at. */
uint32_t attr_size_limit(void);

/* Fills the zeroed @verdict. Each function here says whether the request passed. */
bool check_open(const struct machine_state *state, const struct open_request *request,
		struct verdict *verdict);
/* The PMU look-up and the driver's own checks: a part of check_open(). */
bool init_event(const struct machine_state *state, const struct open_request *request,
		struct verdict *verdict);

/* Its value is false. */
PRINTF_LIKE(3, 4) bool refuse(struct verdict *verdict, int error, const char *format, ...);

/* The counters that can take an event. */
struct placement placement_of(const struct pmu_def *def, const struct subject *subject);
/* The bytes that a read gives, for a group of @members. */
size_t read_size(uint64_t read_format, size_t members);

static inline bool pmu_is_hardware(const struct pmu *pmu)
{
	return pmu->def->driver.context != CONTEXT_SOFTWARE;
}
