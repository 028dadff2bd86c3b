/* The seccomp filter that sends some of a program's calls to the supervisor. */
#pragma once

#include <sys/syscall.h>

#include "emu/trap/call.h"

/*
 * The tracer gets perf_event_open past a container's filter as another call, which takes no
 * arguments and is allowed everywhere. A sixth argument tells it from the program's own.
 */
#define DISGUISED_OPEN SYS_getppid
#define DISGUISE_ARGUMENT 5
#define DISGUISE_VALUE UINT64_C(0x706d7566734f504e)

/* Traps the calls of this process and its descendants. Gives the listener, or a negative errno. */
int filter_install(const struct machine *machine);
/* Whether a signal can end a trapped call even after the supervisor has received it. */
bool filter_calls_can_be_interrupted(void);

/* Runs the handler of a trapped call. */
int64_t filter_handle(const struct call *call);
