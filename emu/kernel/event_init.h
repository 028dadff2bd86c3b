/* Finding a request's PMU, and applying the rules of its driver. Pure. */
#pragma once

#include "emu/kernel/open_request.h"

/* Linux's perf_init_event(). It sets the PMU, config, CPU and placement of @verdict's event. */
bool init_event(const struct machine_state *state, const struct open_request *request,
		struct verdict *verdict);
