/* The unlisted directory of a mount, which holds its server's pid and live counts. */
#pragma once

#include "fs/serve/count_reader.h"
#include "fs/tree.h"

#define STATUS_DIRECTORY ".pmufs"
#define STATUS_PID_FILE STATUS_DIRECTORY "/pid"

/* Adds it to @top, for the calling process. With no @reader.read, it has no counts. */
void status_files_add(struct tree *tree, struct tree_node *top, const struct machine *machine,
		      struct count_reader reader);
