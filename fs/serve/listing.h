/* The order in which a served directory lists its entries. */
#pragma once

#include "fs/tree.h"

/* Gives the children of @directory, on the heap. A @seed other than 0 shuffles them. */
struct tree_nodes listing_order(const struct tree_node *directory, int seed);
