/* Which CPUs each core PMU has, where the dump does not show it. */
#pragma once

#include "capture/dump.h"

/* Leaves no CPU with two core PMUs, and none without one. */
void infer_core_cpus(struct dump *dump);
