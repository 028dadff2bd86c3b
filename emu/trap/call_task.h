/* The calls that are about a task or the whole machine, and not about one event. */
#pragma once

#include "emu/trap/call.h"

int64_t call_get_affinity(const struct call *call);
int64_t call_set_affinity(const struct call *call);
/* PR_TASK_PERF_EVENTS_DISABLE and _ENABLE. */
int64_t call_prctl(const struct call *call);
int64_t call_uname(const struct call *call);
