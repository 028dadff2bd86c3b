/* From the [pmu] sections to a machine's PMUs. */
#pragma once

#include "emu/machine/machine.h"

/* The machine's topology must be built. */
int pmus_build(const struct document *document, const struct profile_request *request,
	       struct machine *machine, struct error *err);
