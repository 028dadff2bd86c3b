/* Finding and ending what a program leaves behind. The caller must be a subreaper. */
#pragma once

#include <sys/types.h>

#include "base/mem.h"

struct pid_list {
	pid_t *at;
	size_t n;
	size_t room;
};

/* The caller's children, on the heap. */
struct pid_list list_children(void);
/* Kills and reaps them, and all their descendants. */
void kill_descendants(void);
