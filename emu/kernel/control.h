/* What perf's ioctls and prctls do to an event. Each fails with Linux's errno. */
#pragma once

#include "emu/kernel/kernel.h"

/* ENABLE, DISABLE, RESET and REFRESH, whose argument is a number. -ENOTTY for any other. */
int control_command(struct kernel *kernel, struct open_event *event, unsigned int command,
		    uint64_t argument);
int control_switch(struct kernel *kernel, struct open_event *event, bool enable, bool whole_group);
int control_set_period(struct open_event *event, uint64_t period);
int control_set_filter(struct open_event *event, const char *filter);
/* Passes another ioctl to the host's events behind @event. */
int control_forward(struct open_event *event, unsigned int command, uint64_t argument);

/* PR_TASK_PERF_EVENTS_ENABLE and _DISABLE: every event that @thread has opened. */
void control_switch_owned(struct kernel *kernel, pid_t thread, bool enable);
/* What an exec of @task at @time does to the events that count it. */
void control_exec(struct task *task, uint64_t time);
