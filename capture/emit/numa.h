/* NUMA nodes. */
#pragma once

#include "capture/emit/dump_topology.h"

/* Sets the level of nodes in @topo, if the dump shows any. */
void numa_find_nodes(struct dump_topology *topo);
/* Writes the nodes that were found. The sockets must be known by then. */
void emit_nodes(struct dump_topology *topo, struct profile_text *text);
