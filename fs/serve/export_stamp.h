/*
 * The file in an exported directory that holds a digest of the rest. By it, a later export knows
 * that the directory holds nothing of the user's and may be replaced.
 */
#pragma once

#include "fs/tree.h"

#define EXPORT_STAMP ".pmufs-export"

/* The stamp's content, on the heap, for what a node holds or what a real directory does. */
char *export_stamp_of_tree(const struct tree_node *directory);
char *export_stamp_of_path(const char *path);
