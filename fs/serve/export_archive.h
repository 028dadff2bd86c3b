/* A tree as a .tar or .tar.gz. */
#pragma once

#include "base/error.h"
#include "fs/tree.h"

/* As tree_export(), for a @path that names an archive. */
int tree_export_archive(const struct tree_node *directory, const char *path, struct error *err);
