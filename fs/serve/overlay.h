/*
 * Laying a machine's tree over the host's /sys and /proc, of which all the rest must stay.
 *
 * Where the machine only replaces entries, each is mounted over the host's. Where it adds or
 * hides one, its whole directory is, with a stand-in for each of the host's other entries, onto
 * which that entry is mounted in turn.
 */
#pragma once

#include "fs/serve/writes.h"

/* All zero is empty. */
struct graft {
	struct tree_nodes stand_ins; /* The host's entry goes over each of these... */
	struct tree_nodes covers;    /* ...and each of these over the host's. */
	struct strings left_out;     /* Paths where the machine may not replace the host's. */
	struct arena arena;
};

/* Adds the stand-ins to @tree, and takes out what is left out. */
void graft_plan(struct tree *tree, struct graft *graft);
void graft_free(struct graft *graft);

/* Gives this process a mount namespace of its own, in a user namespace if it needs one. */
int graft_unshare(struct error *err);
/*
 * The next two put the whole tree where graft_apply() takes it from. This one gives the /dev/fuse
 * that somebody must then serve, or a negative errno.
 */
int graft_stage_fuse(void);
int graft_stage_files(const struct tree *tree, struct error *err);
int graft_apply(const struct tree *tree, const struct graft *graft, struct error *err);
