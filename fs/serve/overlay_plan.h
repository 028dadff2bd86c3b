/*
 * How to lay a machine's tree over the host's /sys and /proc, of which all the rest must stay.
 *
 * Where the machine only replaces entries, each is mounted over the host's. Where it adds or
 * hides one, its whole directory is, with a mount point for each of the host's other entries.
 */
#pragma once

#include "fs/tree.h"

/* One more mount, on a single entry of the host's. These come after all the others. */
struct overlay_patch {
	enum {
		PATCH_REPLACE, /* With @replacement, which may lie anywhere in the tree. */
		PATCH_READ_ONLY,
		PATCH_DENY, /* Not even root can open it. */
	} kind;
	const char *path;
	const struct tree_node *replacement;
};

/* All zero is empty. */
struct overlay_plan {
	/* In the order of their directories. The host's entry is mounted over each of them. */
	struct tree_nodes mount_points;
	struct tree_nodes covers;     /* Each of these is mounted over the host's entry. */
	struct strings left_out;      /* Paths where the machine may not replace the host's. */
	struct strings dropped_links; /* Paths of the given links that would lead to the host. */
	VEC(struct overlay_patch) patches; /* In @arena. The plan's owner may add to them. */
	struct arena arena;
};

/* Adds the mount points to @tree, and takes out what is left out. */
void overlay_plan_make(struct tree *tree, struct overlay_plan *plan);
void overlay_plan_free(struct overlay_plan *plan);
