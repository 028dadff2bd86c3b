/* Questions that change one thing in an event that opens. Core and other PMUs get the same ones. */
#pragma once

#include "tools/oracle/grid/attr.h"

/* @base_name stands for @base in the questions. */
void ask_flags(const struct grid_pmu *pmu, const char *base_name, struct perf_event_attr base);

/* Leaves out the change of this name from now on, because some driver crashes on it. */
void avoid_flag(const char *name);
