/*
 * The way of trapping where there are no namespaces. A thread of pmufs traces every task of the
 * program, for three things that the supervisor's listener can't do: to lead paths to the
 * machine's files, to get perf_event_open past a container's filter, and to see forks and execs.
 */
#pragma once

#include "emu/backing/task_change.h"
#include "emu/trap/path_view.h"

struct tracer;

/* The callbacks run in the tracer's thread, and the task that they tell of stands still. */
struct tracer_options {
	pid_t first; /* It has called traced_calls_install(), and waits for us. */
	struct path_view view;

	/* The task has ended, but /proc still shows it. */
	void (*task_ending)(void *data, pid_t task);
	/* For an exec, the creator is the id that the thread had before. There is no time. */
	void (*task_changed)(void *data, struct task_change change);
	/* Whether the descriptor is the socket of an event that writes no records. */
	bool (*is_counter)(void *data, pid_t task, int fd);
	/* A task sees the host's files in place of the machine's. A notice has said why. */
	void (*lost_sight)(void *data);
	void (*notice)(void *data, const char *text);
	void *data;
};

/* The traced tasks are killed if this process is. */
int tracer_start(const struct tracer_options *options, struct tracer **ret);
/* Waits until the last traced task has ended. @tracer may be NULL. */
void tracer_stop(struct tracer *tracer);
