/* Cores and sockets, for a dump that lacks the files of topology/. */
#pragma once

#include "capture/dump.h"

/* Takes them from the ids in /proc/cpuinfo, or else lays them out by the counts that are known. */
void infer_cores(struct dump *dump);
/*
 * A number that is the same for the CPUs of one core, and only for them. It grows with the socket.
 */
int64_t dump_core_key(const struct dump *dump, int cpu);
/* The online CPUs that share their core with another. */
struct cpuset dump_cpus_with_siblings(const struct dump *dump);
