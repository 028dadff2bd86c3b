/* The kinds of core on a machine that may have several. */
#pragma once

#include "capture/dump.h"

DEFINE_VEC(cpu_kinds, struct cpuset);

/* The CPUs of each kind, on the heap. Empty if the dump does not tell. */
struct cpu_kinds find_cpu_kinds(struct dump *dump);
