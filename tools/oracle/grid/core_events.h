/* Questions about single events of a core PMU: whether each opens, and how many copies fit. */
#pragma once

#include "tools/oracle/grid/sysfs.h"

void ask_core_events(const struct grid_pmu *pmu);
/* Every event code, with a few umasks and levels of precision. */
void sweep_core_events(const struct grid_pmu *pmu);
