/* How the CPUs share cores, sockets, caches, nodes and the levels between. */
#pragma once

#include "capture/emit/dump_topology.h"

/* Fills @topo, of which only the dump is set, and writes it. */
void emit_topology(struct dump_topology *topo, struct profile_text *text);
