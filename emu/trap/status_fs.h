/*
 * A FUSE mount that is a single file: one task's /proc/PID/status, with the machine's CPUs and
 * nodes in place of the host's. Linux takes such a mount away when its task is gone.
 */
#pragma once

#include <sys/types.h>

#include "base/cpuset.h"

/* What a task may use. */
struct allowed_sets {
	struct cpuset cpus;
	struct cpuset nodes;
	int cpu_limit; /* The width of the mask of CPUs. */
};

struct status_fs {
	pid_t task;
	int device;    /* /dev/fuse; or for a copy, what tells that it was read. */
	int host_file; /* The real status. */
	bool is_copy;
	struct allowed_sets allowed;
};

/* Mounts it over @path. Making the mount asks nothing of its server. */
int status_fs_mount(struct status_fs *fs, const char *path);
/*
 * For a host without FUSE: mounts a copy of the status as it is now. It would soon be stale, so
 * status_fs_serve() takes it away once it has been read.
 */
int status_fs_mount_copy(struct status_fs *fs, const char *path);
void status_fs_remove_copy(const struct status_fs *fs);
/* Call it when the device has news. False once the mount is gone. */
bool status_fs_serve(const struct status_fs *fs);
