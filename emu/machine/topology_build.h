/* From [machine], [topology] and [cpus] to a machine's topology. */
#pragma once

#include "emu/machine/topology.h"

int topology_build(const struct document *document, struct arena *arena, struct topology *ret,
		   struct error *err);
