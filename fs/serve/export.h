/* A tree as plain files, or as an archive. */
#pragma once

#include "base/error.h"
#include "fs/tree.h"

/*
 * Makes @path hold what @directory does: whole, or not at all. A name that ends in ".tar" or
 * ".tar.gz" gives an archive. @path must be absent, an empty directory, or an export that nobody
 * has changed since.
 */
int tree_export(const struct tree_node *directory, const char *path, struct error *err);
