/* The one table of a profile's keys, in groups of rows that describe the same object. */
#pragma once

#include "emu/profile/schema.h"

extern const struct schema profile_schema;

/* These describe a struct machine. */
extern const struct key label_keys[];          /* Prose, which "diff" leaves out. */
extern const struct key setting_keys[];        /* What a dump of the machine shows. */
extern const struct key hidden_setting_keys[]; /* What no dump shows. */

/* These describe a struct pmu_def. */
extern const struct key driver_keys[];
/* The next two may name a vendor's events, so they are read last. */
extern const struct key rate_keys[];    /* What would hold for another driver's PMU too. */
extern const struct key formula_keys[]; /* What belongs to this driver's event codes. */

/* These describe a struct phase. The first also describe a bare struct workload_spec. */
extern const struct key quantity_keys[];
extern const struct key noise_keys[];
extern const struct key phase_keys[];

/* These describe a struct cache. */
extern const struct key cache_keys[];

/* These describe a struct cpuid_section. */
extern const struct key cpuid_keys[];
