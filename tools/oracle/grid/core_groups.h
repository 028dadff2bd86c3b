/* Questions about events of a core PMU that compete for counters, or depend on each other. */
#pragma once

#include "tools/oracle/grid/sysfs.h"

void ask_core_groups(const struct grid_pmu *pmu);
