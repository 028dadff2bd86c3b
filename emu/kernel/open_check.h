/* The checks that perf_event_open makes of every request, in Linux's order. Pure. */
#pragma once

#include "emu/kernel/event_init.h"

/* Each check says whether the request passed. If it did not, @verdict has the errno and why. */

/* These two come before the attr's members are looked at. @bytes holds @size, if that is legal. */
bool check_open_flags(uint64_t flags, struct verdict *verdict);
bool check_attr_size(const struct machine *machine, const uint8_t *bytes, uint32_t size,
		     struct verdict *verdict);
/* The largest attr.size that is looked at. */
uint32_t attr_size_limit(void);

/* All the other checks. It fills the zeroed @verdict. */
bool check_open(const struct machine_state *state, const struct open_request *request,
		struct verdict *verdict);
