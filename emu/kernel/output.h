/* Which ring an event's records go to: PERF_EVENT_IOC_SET_OUTPUT, and the mapping of a stand-in. */
#pragma once

#include "emu/kernel/kernel.h"

/* @output is NULL to undo it. Fails with Linux's errno. */
int output_set(struct kernel *kernel, struct open_event *event, struct open_event *output);
/* The program has mapped the event's stand-in. */
void output_note_mapping(struct kernel *kernel, struct open_event *event);
/* The id of the event whose ring gets the records of @event. */
uint64_t output_ring_id(const struct open_event *event);
