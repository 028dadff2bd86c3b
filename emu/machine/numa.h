/* NUMA nodes: those that have CPUs, and the [node LIST] sections. */
#pragma once

#include "emu/machine/topology.h"

/* Adds the nodes to a topology whose levels are known. */
int numa_build(const struct document *document, struct arena *arena, struct topology *topology,
	       struct error *err);
