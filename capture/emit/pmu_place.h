/* Finds the keys that put a family's members where the dump has them. */
#pragma once

#include "capture/emit/pmu_family.h"

/*
 * Appends "per", "instances", "path", "scope" and "cpumask". False if one section can't put its
 * members where they are, which is never so for a single one.
 */
bool family_put_place(const struct pmu_family *family, const struct dump *dump,
		      const struct topology *topology, struct buf *out);
