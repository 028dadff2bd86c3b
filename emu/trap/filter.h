/* The seccomp filter that sends a program's calls to the supervisor. */
#pragma once

#include "emu/kernel/kernel.h"

typedef int64_t (*call_handler)(struct kernel *kernel, const struct call *call);

/* NULL for a system call that the filter does not trap. */
call_handler filter_handler(int number);
