/* perf_event_open. */
#pragma once

#include "emu/trap/call.h"

int64_t call_open(const struct call *call);
