/* What a dump's CPUID leaves tell that its other sources don't. */
#pragma once

#include "capture/dump.h"

/*
 * Adds the topology, the caches and /proc/cpuinfo where the dump lacks them. Leaves that are of
 * another CPU than the rest of the dump are dropped.
 */
void infer_from_leaves(struct dump *dump);
/* Gives the core PMU its numbers of counters, unless the kernel's log has. */
void infer_counters_from_leaves(struct dump *dump);
/* The TSC's frequency by the leaves or the CPU's name, or 0. */
double dump_tsc_ghz(struct dump *dump);
