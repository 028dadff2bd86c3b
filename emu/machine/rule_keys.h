/* The handler of a driver's keys that repeat. */
#pragma once

#include "emu/profile/key.h"

/* A struct pmu_def's rules of the kind that is the row's @variant. */
extern const struct key_type key_type_rules;
