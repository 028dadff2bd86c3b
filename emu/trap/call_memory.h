/* The calls that name NUMA nodes for a task's memory. */
#pragma once

#include "emu/trap/call.h"

/* Whether the machine has a node that the host may lack. Every host has node 0. */
bool memory_calls_are_needed(const struct machine *machine);

int64_t call_set_mempolicy(const struct call *call);
int64_t call_get_mempolicy(const struct call *call);
int64_t call_mbind(const struct call *call);
