/* /proc/stat */
#pragma once

#include "base/host_cpus.h"
#include "fs/tree.h"

/*
 * Appends the host's file, with a line for each CPU that @tree has online. Its times are those of
 * the host's CPU that stands in for it.
 */
int proc_stat_print(const struct tree *tree, const struct host_cpus *host, struct buf *out);
