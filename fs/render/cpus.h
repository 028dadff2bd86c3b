/* /sys/devices/system/cpu */
#pragma once

#include "fs/render/renderer.h"

void render_cpus(struct renderer *renderer);

/* Whether two CPUs are in the same [cpus] sections and node, and have the same caches. */
bool cpus_are_alike(const struct topology *topology, int a, int b);
