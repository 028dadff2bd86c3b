/* A tree as plain files, or as an archive. */
#pragma once

#include "fs/tree.h"

/* Writes what @folder holds into the existing, empty folder @fd. */
int tree_write(const struct node *folder, int fd, struct error *err);

/*
 * Makes @path hold what @folder does: whole, or not at all. A name that ends in ".tar" or
 * ".tar.gz" gives an archive. @path must be absent, an empty folder, or an export that nobody
 * has changed since.
 */
int tree_export(const struct node *folder, const char *path, struct error *err);

/* A node's permissions in an export, which its owner can always copy and remove. */
mode_t export_mode(const struct node *node);
/* The archive's part of tree_export(). */
int tree_export_archive(const struct node *folder, const char *path, struct error *err);
