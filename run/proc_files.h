/* The files of /proc that a run makes from both the machine and the host. */
#pragma once

#include "emu/machine/machine.h"
#include "fs/tree.h"

/* Adds /proc/stat, which is made anew for each reader. */
void proc_files_add_stat(struct tree *tree);
/* Adds perf_event_mlock_kb, if the host's value would be too much for the machine's CPUs. */
void proc_files_add_buffer_allowance(struct tree *tree, const struct machine *machine);
