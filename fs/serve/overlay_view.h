/*
 * Carrying out an overlay's plan with no mounts. Each path is looked up here, as the kernel would
 * if the mounts were there, and one that ends in the tree is led to a copy of that file.
 */
#pragma once

#include "base/error.h"
#include "emu/trap/path_view.h"
#include "fs/serve/overlay_plan.h"

struct overlay_view;

/* @tree and @plan must outlive it. @shuffle is the seed of listing_order(). */
int overlay_view_new(const struct tree *tree, const struct overlay_plan *plan, int shuffle,
		     struct overlay_view **ret, struct error *err);
/* Removes the copy. @view may be NULL. */
void overlay_view_free(struct overlay_view *view);

/* Where the copy is. */
const char *overlay_view_directory(const struct overlay_view *view);
/* Its functions must be called from one thread. */
struct path_view overlay_view_paths(struct overlay_view *view);
