/* Adds to a PMU the files of another, as far as the dump does not rule them out. */
#pragma once

#include "capture/dump.h"

/*
 * Copies @node, which lies at @path in the other PMU, and all below it. Gives the number of files.
 */
size_t fill_pmu_path(struct dump *dump, struct dump_pmu *pmu, const char *path,
		     const struct tree_node *node);
