/* The output of cat, and of head, tail or grep on one file: values with no path beside them. */
#pragma once

#include "capture/read/text/paste.h"

/* The listings must have been read, since they tell what a glob stands for. */
void read_cat(struct paste *paste);
