/* The [cache NAME] sections. */
#pragma once

#include "emu/machine/topology.h"

/* Adds the caches, and LEVEL_CACHE, to a topology whose other levels are known. */
int caches_build(const struct document *document, struct arena *arena, struct topology *topology,
		 struct error *err);
