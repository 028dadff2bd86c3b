/* Bringing the emulated kernel up to date with what has happened on the host. */
#pragma once

#include "emu/kernel/kernel.h"

/* Enters the forks, execs and exits. Do it before each call of a program is answered. */
void catch_up_on_tasks(struct kernel *kernel);
/* The same, and passes on the records that are waiting. It may close events. */
void catch_up_on_records(struct kernel *kernel);
/* Goes on with the records that it had to leave. See struct map_wish. */
void catch_up_on_marked_records(struct kernel *kernel, bool may_wait);

/* Looks for closed events of the host, and then makes the schedules that are due. */
void catch_up_on_schedules(struct kernel *kernel);
/* What else is left to do when no program asks: the workload's phases, and tidying. */
void catch_up_on_tick(struct kernel *kernel);
bool catch_up_needs_ticks(const struct kernel *kernel);
