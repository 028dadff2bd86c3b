/* What the FUSE session (fuse.c) and its operations (fuse_ops.c) share. */
#pragma once

#include <fuse_lowlevel.h>
#include <pthread.h>
#include <stdatomic.h>

#include "fs/serve/writes.h"

struct server {
	const struct tree *tree;
	struct writable_tree *writable;
	int shuffle; /* The seed for the order of listings, or 0. */
	struct tree_node *top;
	bool cache;
	struct stat common;   /* The owner and times of every node. */
	struct map snapshots; /* With @cache: by node, its generated content. */
	VEC(struct snapshot *) all_snapshots;
	/* What each open, generated file holds. The last closes may never be heard of. */
	VEC(struct buf *) open_contents;
	atomic_int writers; /* Threads that are carrying out a write. */

	struct fuse_session *session;
	bool is_mounted;
	bool has_thread;
	pthread_t thread;
};

/* What a generated file held at its last look-up. */
struct snapshot {
	const struct tree_node *node;
	struct buf content;
	int result;
	time_t version;
};

extern const struct fuse_lowlevel_ops serve_operations;
