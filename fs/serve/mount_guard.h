/*
 * A process that clears a mount away if its server is killed. libfuse's auto_unmount is not enough:
 * it misses a death during the mount, and one that aborts its own probe.
 */
#pragma once

#include <sys/types.h>

struct mount_guard {
	pid_t pid;
	int pipe; /* The guard acts if this closes before a byte was written to it. */
};

/* Call it before mounting on @directory. Gives 0 or a negative errno. */
int mount_guard_start(struct mount_guard *guard, const char *directory);
/* Ends the guard, which then leaves the directory alone. */
void mount_guard_stop(struct mount_guard *guard);
