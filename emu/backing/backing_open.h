/* Choosing the cheapest kind of backing that will do. */
#pragma once

#include "emu/backing/backing.h"

/* Fails as the host's perf_event_open does. */
int backing_open(struct host *host, const struct backing_request *request, struct backing **ret);
/* Whether the host would let this user watch a whole CPU. It is asked once. */
bool backing_can_watch_cpus(struct host *host);
