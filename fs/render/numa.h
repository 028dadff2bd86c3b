/* /sys/devices/system/node */
#pragma once

#include "fs/render/renderer.h"

void render_nodes(struct renderer *renderer);
