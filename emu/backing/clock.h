/* The backing that adds up the parts of a shared clock during which it was running. */
#pragma once

#include "emu/backing/backing.h"

/* One of the host's events serves all the clocks of a task. */
int clock_open_for_task(struct host *host, const struct backing_request *request,
			struct backing **ret);
/* It asks the host for no event. With BACKING_AT_EXEC it waits to be set running. */
struct backing *clock_open_wall(struct host *host, enum backing_start start);

/* The ioctl of every backing that has no event of the host behind it. */
int clock_refuse_ioctl(struct backing *backing, unsigned int command, uint64_t argument);
