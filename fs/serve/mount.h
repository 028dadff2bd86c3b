/* A mount that outlives the call which made it. */
#pragma once

#include "emu/machine/machine.h"
#include "fs/tree.h"

struct mount_options {
	bool foreground; /* Serve from this process, and return when the mount has gone. */
	bool cache;

	/* As in count_reader.h, for .pmufs/counts and powercap's energy. May be NULL. */
	int (*read_count)(void *data, const struct pmu *pmu, const struct named_event *event,
			  struct buf *out);
	void *data;
};

/*
 * Serves the "sys" of @tree on @dir from a new process, and returns once it is readable. -EIO
 * means that FUSE itself failed. mount_stop() undoes it.
 */
int mount_start(const struct machine *machine, struct tree *tree, const char *dir,
		const struct mount_options *options, struct error *err);
