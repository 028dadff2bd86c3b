/* /proc/stat */
#pragma once

#include "fs/tree.h"

/* Appends the host's file, with a line for each CPU that @tree has online, taken from a host's. */
int procstat_print(const struct tree *tree, struct buf *out);
