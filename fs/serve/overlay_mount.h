/* Carrying out an overlay's plan. The caller must be in a mount namespace of its own. */
#pragma once

#include "base/error.h"
#include "fs/serve/overlay_plan.h"

/*
 * The next two stage the tree: they mount the whole of it where overlay_apply() takes its parts
 * from. This one gives the /dev/fuse that somebody must then serve, or a negative errno.
 */
int overlay_stage_fuse(void);
int overlay_stage_files(const struct tree *tree, struct error *err);

int overlay_apply(const struct tree *tree, const struct overlay_plan *plan, struct error *err);
