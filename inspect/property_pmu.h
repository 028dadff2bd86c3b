/* The properties of a PMU: its fields, events, files and rules. */
#pragma once

#include "emu/machine/machine.h"
#include "inspect/property.h"

/* What the instances of a PMU share. */
void properties_of_def(const struct pmu_def *def, struct properties *out);
/* What each instance has for itself. */
void properties_of_instance(const struct machine *machine, const struct pmu *pmu,
			    struct properties *out);
