/* Which CPUs there are, for a dump that has no list of them. */
#pragma once

#include "capture/dump.h"

/* Writes cpu/present and cpu/online from the summary, /proc/cpuinfo, the nodes and the PMUs. */
void infer_cpu_lists(struct dump *dump);
/* Each gives its list or, failing that, the other; and says whether the dump has either. */
bool dump_present_cpus(const struct dump *dump, struct cpuset *ret);
bool dump_online_cpus(const struct dump *dump, struct cpuset *ret);
/* The CPUs of one kind in the summary, by its counts; 0 if it does not give them. */
int summary_cpus_of_kind(const struct cpu_summary *summary, int kind);
