/* The unlisted directory of a mount, which holds its server's pid and live counts. */
#pragma once

#include "emu/machine/machine.h"
#include "fs/tree.h"

#define STATUS_DIRECTORY ".pmufs"
#define STATUS_PID_FILE STATUS_DIRECTORY "/pid"

struct status_source {
	const struct machine *machine;
	/* As in struct mount_options. */
	int (*read_count)(void *data, const struct pmu *pmu, const struct named_event *event,
			  struct buf *out);
	void *data;
};

/* Adds it to @top, for the calling process. @source must live while the tree is served. */
void status_files_add(struct tree *tree, struct tree_node *top, struct status_source *source);
