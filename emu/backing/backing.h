/*
 * Where one count, or one stream of records, comes from. A backing knows nothing of the machine:
 * it counts in the host's units while it is running.
 */
#pragma once

#include "emu/backing/host.h"

enum backing_kind {
	/* A part of a clock that many backings share: a task's CPU time, or the wall clock. */
	BACKING_CLOCK,
	/* An event of the host that pmufs holds open. */
	BACKING_HOST_EVENT,
	/* An event of the host whose descriptor the program has, and pmufs has not. */
	BACKING_PASS_THROUGH,
};

enum backing_start {
	BACKING_STOPPED,
	BACKING_AT_EXEC,
	BACKING_RUNNING
};

struct backing_request {
	union attr attr; /* The host's. Its "disabled" and "enable_on_exec" are not looked at. */
	enum backing_start start;
	pid_t task;           /* NO_TASK, or with PERF_FLAG_PID_CGROUP a cgroup's descriptor. */
	uint64_t task_serial; /* Tells the task from an earlier one with its id. */
	int cpu;              /* The host's, or ANY_CPU. */
	uint64_t flags;
	struct backing *leader; /* Whose group it joins on the host, or NULL. */
	bool needs_host_event;  /* A clock won't do, even if that is all that it counts. */
};

struct reading {
	uint64_t value;
	uint64_t enabled;
	uint64_t running;
	uint64_t lost;
};

struct backing;

/* What each kind implements. */
struct backing_ops {
	enum backing_kind kind;
	int (*read)(struct backing *backing, uint64_t now, struct reading *ret);
	int (*set_running)(struct backing *backing, bool running, uint64_t now);
	int (*ioctl)(struct backing *backing, unsigned int command, uint64_t argument);
	void (*free)(struct backing *backing);
};

/* The first member of each kind's own struct. backing_open.h makes them. */
struct backing {
	const struct backing_ops *ops;
	struct host *host;
};

static inline enum backing_kind backing_kind(const struct backing *backing)
{
	return backing->ops->kind;
}

/* Clocks that are given the same @now agree exactly, as the members of a group do in Linux. */
static inline int backing_read(struct backing *backing, uint64_t now, struct reading *ret)
{
	return backing->ops->read(backing, now, ret);
}

static inline int backing_set_running(struct backing *backing, bool running, uint64_t now)
{
	return backing->ops->set_running(backing, running, now);
}

/* Passes one of perf's other ioctls to the host's event. A clock takes none: -EINVAL. */
static inline int backing_ioctl(struct backing *backing, unsigned int command, uint64_t argument)
{
	return backing->ops->ioctl(backing, command, argument);
}

/* @backing may be NULL. */
static inline void backing_free(struct backing *backing)
{
	if (backing)
		backing->ops->free(backing);
}
