/* The "generic" key: what a core PMU makes of the generic and cache events. */
#pragma once

#include "emu/profile/key.h"

/* Its object is a struct pmu_def, whose events are indexed and whose context is known. */
extern const struct key_type key_type_generic;
