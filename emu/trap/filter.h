/* The seccomp filter that sends some of a program's calls to the supervisor. */
#pragma once

#include "emu/trap/call.h"

/* Traps the calls of this process and its descendants. Gives the listener, or a negative errno. */
int filter_install(const struct machine *machine);
/* Whether a signal can end a trapped call even after the supervisor has received it. */
bool filter_calls_can_be_interrupted(void);

/* Runs the handler of a trapped call. */
int64_t filter_handle(const struct call *call);
