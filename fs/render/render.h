/* From a machine to the files that its kernel would show. */
#pragma once

#include "emu/machine/state.h"
#include "fs/tree.h"

/* The machine as it boots, with "sys" and "proc" in the root. The tree does not refer to it. */
int tree_render(const struct machine *machine, struct tree **ret, struct error *err);
/*
 * The same, but the repetitive directories and /proc/cpuinfo wait for tree_fill(). A FUSE server
 * fills each when it is asked for, and most never are. @machine must outlive the tree.
 */
int tree_render_lazily(const struct machine *machine, struct tree **ret, struct error *err);
/* As tree_render(), for a machine that has been running. */
int tree_render_state(const struct machine_state *state, struct tree **ret, struct error *err);
