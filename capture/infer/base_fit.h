/* How far a base profile agrees with a dump. The dump wins wherever they differ. */
#pragma once

#include "capture/dump.h"

enum base_fit {
	BASE_AGREES,
	BASE_IS_OTHER_MODEL,  /* Its CPU and core PMUs are not the dump's. */
	BASE_IS_OTHER_VENDOR, /* Nor are any of its hardware's PMUs. */
};

/* @base is the base profile as a dump. */
enum base_fit base_find_fit(struct dump *dump, struct dump *base);
/* The base's PMU whose files the dump's @pmu may take, or NULL. */
const struct dump_pmu *base_find_counterpart(const struct dump *dump, const struct dump *base,
					     const struct dump_pmu *pmu);
/* Whether the CPUs that the dump's PMUs name are where the base has them. */
bool base_topology_fits(const struct dump *dump, const struct dump *base);
