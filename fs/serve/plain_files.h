/* Writing a tree out as ordinary files. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "fs/tree.h"

/* A node's permissions as a plain file, which its owner can always copy and remove. */
mode_t plain_file_mode(const struct tree_node *node);

/* Writes what @directory holds into the existing, empty directory @fd. */
int tree_write(const struct tree_node *directory, int fd, struct error *err);
