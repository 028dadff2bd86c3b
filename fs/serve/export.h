/* A tree as plain files, or as an archive. */
#pragma once

#include "fs/tree.h"

/* Writes what @directory holds into the existing, empty directory @fd. */
int tree_write(const struct tree_node *directory, int fd, struct error *err);

/*
 * Makes @path hold what @directory does: whole, or not at all. A name that ends in ".tar" or
 * ".tar.gz" gives an archive. @path must be absent, an empty directory, or an export that nobody
 * has changed since.
 */
int tree_export(const struct tree_node *directory, const char *path, struct error *err);

/* A node's permissions in an export, which its owner can always copy and remove. */
mode_t export_mode(const struct tree_node *node);
/* The archive's part of tree_export(). */
int tree_export_archive(const struct tree_node *directory, const char *path, struct error *err);
