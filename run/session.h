/* Running a program on a machine: where the tree and the emulated kernel meet. */
#pragma once

#include <stdatomic.h>

#include "emu/kernel/observer.h"
#include "emu/machine/machine.h"
#include "fs/tree.h"

struct session_options {
	/* Runs in a child that is on the machine. Its result is that child's exit status. */
	int (*body)(void *data);
	void *data;

	/*
	 * Told of each perf_event_open, in this process. The opener may go on, and even exit,
	 * before it has returned; but the supervisor answers no later call until it has.
	 */
	void (*opened)(void *data, const struct open_record *record);
	/* Told when a process that pmufs can't reach sees the host's files. May be NULL. */
	void (*lost_sight)(void *data);
	/* Told of each warning for the user, from any thread of this process. May be NULL. */
	void (*notice)(void *data, const char *text);
	/* Likewise, of each CPUID or RDPMC in the program that stays the host's. */
	void (*explain)(void *data, const char *text);

	/*
	 * If not NULL, it is set when the run is asked to end. From then on, the callbacks
	 * above must not wait for long, since the run can't end before they return.
	 */
	atomic_bool *is_ending;

	bool cache;
	bool unprivileged;
	bool no_fuse;
	bool no_namespaces; /* Without this, it is what happens where they are refused. */
	bool tree_only;
};

/*
 * Serves @machine, and its rendered @tree, until the child and all its descendants are gone. Call
 * it from a process that has one thread and no other child. Gives the child's status as wait()
 * does, or a negative errno if it could not be started.
 */
int session_run(const struct machine *machine, struct tree *tree,
		const struct session_options *options, struct error *err);
