/* The answers of CPUID, from sources that are no text. */
#pragma once

#include "capture/read/source.h"

/*
 * Reads the directory of hwloc-gather-cpuid that is @directory, lies in it, or is "cpuid" in one
 * that lies in it. Says whether there is one.
 */
bool read_hwloc_leaves(struct dump_source *source, struct tree_node *directory, struct dump *dump);
/* Asks each CPU that this process may run on. It does nothing unless the host is an x86. */
void read_own_leaves(struct dump *dump);
