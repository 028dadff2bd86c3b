/* Finding and ending what a program leaves behind. The caller must be a subreaper. */
#pragma once

#include <sys/types.h>

#include "base/mem.h"

DEFINE_VEC(pid_list, pid_t);

/* The caller's children, on the heap. */
struct pid_list list_children(void);
/* Kills and reaps them, and all their descendants. */
void kill_descendants(void);
