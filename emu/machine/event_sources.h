/* What a machine offers to emu/event and emu/vendor, which know nothing of machines. */
#pragma once

#include "emu/machine/machine.h"
#include "emu/vendor/vendor.h"

/* Fills machine->sources. Every PMU must have its name and type. */
void event_sources_build(struct machine *machine);

/*
 * Adds the events of the lists that @settings, which is [machine], and @options name to the PMUs.
 * What can't be expressed is reported in machine->warnings.
 */
int event_lists_load(const struct section *settings, const struct strings *options,
		     struct machine *machine, struct error *err);

/* The machine's PMUs, ready to take the events of lists. The result lives as long as @machine. */
struct vendor_import event_lists_import(struct machine *machine);
