/* Questions for the PMUs that are not a core's: uncore boxes, IBS, RAPL, C-states, msr, traces. */
#pragma once

#include "tools/oracle/grid/sysfs.h"

void ask_uncore(const struct grid_pmu *pmu);
/* Every event code of one of Intel's uncore boxes. Other PMUs are not asked. */
void sweep_uncore(const struct grid_pmu *pmu);
