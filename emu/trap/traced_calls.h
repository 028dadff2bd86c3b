/* The calls at which a traced task stops, and what becomes of each. */
#pragma once

#include "emu/trap/tracee.h"

/* Has this process and its descendants stop at them. With no tracer, they fail with ENOSYS. */
int traced_calls_install(bool with_events);

/* The filter has stopped @tracee at a call. */
void traced_calls_handle(struct trace_context *context, struct tracee *tracee);
/* @tracee is about to take a SIGSYS. Says whether that was the filter's, which is not delivered. */
bool traced_calls_take_signal(struct tracee *tracee);
/* @tracee has come to the stop that it awaits. */
void traced_calls_step(struct tracee *tracee);
