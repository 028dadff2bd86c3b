/* The properties of a machine's settings and topology: all but its PMUs. */
#pragma once

#include "emu/machine/machine.h"
#include "inspect/property.h"

void properties_of_machine(const struct machine *machine, struct properties *out);
/* The part of those that [workload] and the phases give. */
void properties_of_workload(const struct timeline *timeline, struct properties *out);
