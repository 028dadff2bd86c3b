/* /sys/devices/system/cpu */
#pragma once

#include "fs/render/renderer.h"

void render_cpus(struct renderer *renderer);
