/* The files that follow from the nodes' memory: its blocks, numastat and /proc/meminfo. */
#pragma once

#include "fs/render/renderer.h"

#define MEMORY_BLOCKS_PATH "devices/system/memory"

void render_memory(struct renderer *renderer);

/* The memory of all nodes. It is 0 for a machine with no nodes, whose profile does not tell. */
uint64_t memory_total_kib(const struct topology *topology);
/* How much of it the rendered files show as free. */
uint64_t memory_free_kib(uint64_t total_kib);
