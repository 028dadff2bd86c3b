/* The unlisted directory of a mount, which holds its server's pid and live counts. */
#pragma once

#include "fs/serve/mount.h"

#define STATUS_DIRECTORY ".pmufs"
#define STATUS_PID_FILE STATUS_DIRECTORY "/pid"

struct status_source {
	const struct machine *machine;
	const struct mount_options *options;
};

/* Adds it to @top, for the calling process. @source must live while the tree is served. */
void status_files_add(struct tree *tree, struct tree_node *top, struct status_source *source);
