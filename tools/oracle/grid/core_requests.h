/* Questions about the rest of a request to a core PMU: what its samples hold, and its type. */
#pragma once

#include "tools/oracle/grid/sysfs.h"

void ask_core_requests(const struct grid_pmu *pmu);
