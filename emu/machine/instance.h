/* The instances of a PMU's definition: their names, directories and type numbers. */
#pragma once

#include "emu/machine/machine.h"
#include "emu/profile/inherit.h"

/* Reads where @def's instances are and which CPUs they list, and appends them to the machine. */
int instances_add(const struct section *keys, struct pmu_def *def, struct machine *machine,
		  struct error *err);
/*
 * Once all are added: numbers the ones that have no type, indexes them and refuses clashes.
 * @sections has the section of each of machine->defs.
 */
int instances_finish(const struct flat_section *sections, struct machine *machine,
		     struct error *err);
