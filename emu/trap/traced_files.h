/* The traced calls on a task's open files and its working directory. */
#pragma once

#include "emu/trap/tracee.h"

/* Each of these leaves the call alone unless the file is the machine's. */
void traced_getcwd(struct trace_context *context, struct tracee *tracee);
void traced_getdents(struct trace_context *context, struct tracee *tracee);
void traced_mmap(struct trace_context *context, struct tracee *tracee);

/* @tracee is about to take a signal. If that has interrupted a counter's read, the read goes on. */
void traced_keep_reading(const struct trace_context *context, struct tracee *tracee);
