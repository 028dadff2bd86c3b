/* /sys/devices/system/node */
#pragma once

#include "fs/render/renderer.h"

/* It leaves a CPU's directory that is unfilled without the link to its node. */
void render_nodes(struct renderer *renderer);
/* Adds that link to the @directory of @cpu. */
void render_link_to_node(struct renderer *renderer, struct tree_node *directory, int cpu);
