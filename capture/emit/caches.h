/* The [cache NAME] sections. Caches that are alike share one. */
#pragma once

#include "capture/emit/dump_topology.h"

/* The levels of @topo must be known. */
void emit_caches(struct dump_topology *topo, struct profile_text *text);
