/* Groups of a core PMU's events that are drawn at random, and are the same in every run. */
#pragma once

#include "tools/oracle/grid/sysfs.h"

void ask_random_groups(const struct grid_pmu *pmu);
