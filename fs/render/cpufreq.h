/* The governor's files, for each CPU to which the profile gives a cpufreq directory. */
#pragma once

#include "fs/render/renderer.h"

void render_cpufreq(struct renderer *renderer);

/* Takes @text as a write to the scaling_governor @file. Appends its new content, or -EINVAL. */
int cpufreq_choose_governor(const struct tree_node *file, const char *text, struct buf *out);
