/*
 * A tree as plain files in a temporary directory. A program looks at few of a machine's files, so
 * each is written only when it is asked for.
 */
#pragma once

#include "base/error.h"
#include "fs/tree.h"

struct tree_copy {
	const struct tree *tree;
	char *directory; /* It has no link in it. */
	int fd;
	struct map written; /* By a node's number. */
};

/* Makes the empty directory, in $TMPDIR or /tmp. */
int tree_copy_start(struct tree_copy *copy, const struct tree *tree, struct error *err);
/* Removes the directory. It does nothing to a copy that is all zero. */
void tree_copy_end(struct tree_copy *copy);

/* Sees that @node is in the copy, and appends its path there. */
int tree_copy_find(struct tree_copy *copy, struct tree_node *node, struct buf *out);
/* Gives a file that is in the copy, and has a generator, what it holds now. */
int tree_copy_regenerate(const struct tree_copy *copy, const struct tree_node *file);
