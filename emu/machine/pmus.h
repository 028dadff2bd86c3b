/* From the [pmu] sections to a machine's PMUs. */
#pragma once

#include "emu/machine/machine.h"

/* The machine's topology must be built. @event_lists are the values of --events. */
int pmus_build(const struct document *document, const struct strings *event_lists,
	       struct machine *machine, struct error *err);
