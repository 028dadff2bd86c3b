/* The two commands of bpf() that take an event's descriptor, where that is a stand-in. */
#pragma once

#include "emu/trap/call.h"

int64_t call_bpf(const struct call *call);
