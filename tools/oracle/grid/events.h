/* Opening and closing events. events.c asks the kernel; ../direct/events.c asks pmufs's checks. */
#pragma once

#include "tools/oracle/grid/attr.h"

/* Gives a descriptor or a negative errno. A leader, whose @group_fd is -1, starts disabled. */
int open_event(const struct grid_pmu *pmu, struct perf_event_attr attr, int group_fd);
/* Events must be closed in the opposite order of their opening. */
void close_event(int fd);
