/* What a program's write to a served tree does, to the tree and to the machine behind it. */
#pragma once

#include "emu/machine/knob.h"
#include "fs/tree.h"

/* Told of each knob that was turned. @turned may be NULL. */
struct knob_listener {
	void (*turned)(void *data, struct knob knob, int value);
	void *data;
};

/* Both lists are on the heap. */
struct tree_changes {
	struct tree_nodes contents; /* Files that read differently. */
	struct tree_nodes entries;  /* Nodes that came or went. */
};

/* @machine and @tree must outlive the result. */
struct writable_tree *writable_tree_new(const struct machine *machine, struct tree *tree,
					struct knob_listener listener);
void writable_tree_free(struct writable_tree *writable);

/* Whoever reads the tree holds this lock, since a write from another thread may change it. */
void writable_tree_lock(struct writable_tree *writable);
void writable_tree_unlock(struct writable_tree *writable);

/* Takes @text as the kernel would, or fails with the kernel's errno. Call it without the lock. */
int writable_tree_write(struct writable_tree *writable, struct tree_node *file, const char *text,
			struct tree_changes *changes);
