/* The output of tree, drawn with lines or in ASCII. */
#pragma once

#include "capture/read/text/paste.h"

void read_tree_drawing(struct paste *paste);
