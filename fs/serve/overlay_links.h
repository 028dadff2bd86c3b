/*
 * A link that stays inside a tree may still lead to the host's files once the tree lies over them.
 * A program that writes to what it takes for the machine's knob would then turn the host's.
 */
#pragma once

#include "fs/tree.h"

/* Where a planned tree meets the host's. */
struct overlay_seams {
	struct tree_nodes merged_directories; /* These show the host's entries too. */
	struct tree_nodes host_entries;       /* Mount points, and copies of the host's links. */
};

/* Removes each given link that does so, and appends its path to @dropped. */
void overlay_drop_host_links(struct tree *tree, const struct overlay_seams *seams,
			     struct arena *arena, struct strings *dropped);
