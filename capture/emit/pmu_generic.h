#pragma once

#include "capture/emit/pmu_family.h"

/* The "generic" keys that make a lone core PMU open just the events that "perf list" showed. */
const char *family_find_generic_keys(const struct pmu_family *family, struct dump *dump,
				     const struct drivers *drivers,
				     const struct driver_match *match);
