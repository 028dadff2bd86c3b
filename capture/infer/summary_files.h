/* Caches and frequencies, from the totals in the summary. */
#pragma once

#include "capture/dump.h"

/* The cores must be known by then. */
void infer_summary_files(struct dump *dump);
/* The present CPUs of one kind in the summary. lscpu lists the kinds in the order of their CPUs. */
struct cpuset summary_kind_cpus(const struct dump *dump, int kind);
