/* Reading and writing the "count." keys. */
#pragma once

#include "emu/machine/pmu.h"
#include "emu/profile/key.h"

/* Its object is a struct pmu_def. An inherited key may name an event that the PMU lacks. */
extern const struct key_type key_type_count;

/* Sets the zeroed @ret to the config of the EVENT in such a key, and says whether it has one. */
bool rate_find_config(const struct pmu_def *def, const char *name, struct config *ret);
/* The error for a key whose EVENT has none. */
int rate_refuse_event(const struct entry *entry, const struct pmu_def *def, struct error *err);
