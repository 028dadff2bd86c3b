/* A driver's defaults, and the handlers of its keys that have one value. */
#pragma once

#include "emu/profile/key.h"

/* The handlers of the driver's keys. Their object is a struct pmu_def. */
extern const struct key_type key_type_context;
extern const struct key_type key_type_host;
/* An int: an errno, or one of the row's @words. */
extern const struct key_type key_type_verdict;
extern const struct key_type key_type_exclude;
/* A number of fixed counters, or a list of them. */
extern const struct key_type key_type_fixed;
/* A bool that only a core PMU has. */
extern const struct key_type key_type_core_bool;

/*
 * Reads the driver of the struct pmu_def that is reader->object, from the rows in @keys. Its fields
 * and events must be indexed.
 */
int driver_build(const struct key *keys, const struct key_reader *reader);
