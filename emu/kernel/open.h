/* perf_event_open, once its arguments have been fetched from the program. */
#pragma once

#include "emu/kernel/kernel.h"

struct open_call {
	union attr attr; /* It has passed check_attr_size(). */
	pid_t caller;
	pid_t task; /* Our id for it, NO_TASK, or what the program said if @task_is_missing. */
	bool task_is_missing;
	int cpu;
	uint64_t flags;
	bool lacks_cgroup; /* PERF_FLAG_PID_CGROUP came with -1. */
	int cgroup_fd;     /* Our copy of that descriptor, or -1. A new event takes it over. */
	bool has_group_fd;
	uint64_t group_id;      /* 0 if group_fd is no event. */
	const char *probe_name; /* What config1 points at, if open_probe_target() asked for it... */
	int probe_error;        /* ...or the errno of fetching it. */

	bool was_crowded_out; /* Set by a refusal that the close of another event might undo. */
};

/* What config1 of @attr points at, if it passes to one of the host's probe PMUs. */
enum probe_target open_probe_target(struct kernel *kernel, const union attr *attr);

/* The new event, or NULL if @verdict, which starts zeroed, has a refusal. */
struct open_event *open_event(struct kernel *kernel, struct open_call *call,
			      struct verdict *verdict);
/* Whether the program is to get the host's own descriptor for the new event, not a stand-in. */
bool open_passes_through(const struct open_event *event);
