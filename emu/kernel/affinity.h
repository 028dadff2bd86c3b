/* Moving tasks: by sched_setaffinity, and when a CPU goes offline or comes back. */
#pragma once

#include "emu/kernel/kernel.h"

/* Fails with Linux's errno. The records that are waiting must have been drained. */
int affinity_set(struct kernel *kernel, pid_t id, const struct cpuset *mask);
/* knob_turn(), with its effect on tasks and open events. */
void affinity_turn_knob(struct kernel *kernel, struct knob knob, int value);
