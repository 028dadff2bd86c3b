/* The files of /proc that a run makes from both the machine and the host. */
#pragma once

#include "emu/machine/machine.h"
#include "fs/tree.h"

/* These add /proc/stat and /proc/meminfo, which are made anew for each reader. */
void proc_files_add_stat(struct tree *tree);
void proc_files_add_meminfo(struct tree *tree, const struct machine *machine);
/* Adds perf_event_mlock_kb, if the host's value would be too much for the machine's CPUs. */
void proc_files_add_buffer_allowance(struct tree *tree, const struct machine *machine);
