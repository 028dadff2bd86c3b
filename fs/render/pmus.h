/* /sys/bus/event_source, and each PMU's directory. */
#pragma once

#include "fs/render/renderer.h"

void render_pmus(struct renderer *renderer);
