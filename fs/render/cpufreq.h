/* The governor's files, for each CPU to which the profile gives a cpufreq directory. */
#pragma once

#include "fs/render/renderer.h"

/* It passes over a CPU's directory that is unfilled. */
void render_cpufreq(struct renderer *renderer);
/* Adds the files to the @directory of one CPU. */
void render_cpufreq_of(struct renderer *renderer, struct tree_node *directory, int cpu);

/* Takes @text as a write to the scaling_governor @file. Appends its new content, or -EINVAL. */
int cpufreq_choose_governor(const struct tree_node *file, const char *text, struct buf *out);
