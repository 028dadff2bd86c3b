/* Vendors' event lists. */
#pragma once

#include "emu/machine/machine.h"

/*
 * Adds the events of the lists that [machine] and @options ([PMU=]FILE) name to the machine's
 * PMUs. What can't be expressed is reported in machine->warnings.
 */
int vendor_lists_load(const struct section *settings, const struct strings *options,
		      struct machine *machine, struct error *err);
