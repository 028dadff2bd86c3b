/* /proc/cpuinfo */
#pragma once

#include "fs/render/renderer.h"

void render_proc_cpuinfo(struct renderer *renderer, struct tree_node *proc);
