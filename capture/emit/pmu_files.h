/* The lines that give a PMU's files. */
#pragma once

#include "capture/drivers.h"

/* Whether @file, like "alias" or "identifier", may differ between instances that are alike. */
bool pmu_file_may_vary(const struct drivers *drivers, const struct dump_pmu *pmu,
		       const struct tree_node *file);
/* Appends the line for one file or link of the PMU. */
void pmu_file_put(const struct drivers *drivers, const struct dump_pmu *pmu,
		  const struct tree_node *node, struct buf *out);
/* Appends the lines for all but the files that keys give, that pmufs makes, or that may vary. */
void pmu_files_put(struct dump *dump, const struct drivers *drivers, const struct dump_pmu *pmu,
		   struct buf *out);
