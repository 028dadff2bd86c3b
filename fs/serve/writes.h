/* A tree that is being served: the machine behind it, and what a write does to both. */
#pragma once

#include <pthread.h>

#include "fs/tree.h"

struct live_hooks {
	/* The content of a file that has a generator. It must not wait for the tree. */
	int (*generate)(void *data, const struct tree_node *file, struct buf *out);
	/* If set, it is told of each knob that was turned. */
	void (*turned)(void *data, struct knob knob, int value);
	void *data;
};

struct live {
	struct machine_state state;
	struct tree *tree;
	struct live_hooks hooks;
	pthread_mutex_t tree_lock;
	pthread_mutex_t write_lock; /* One write at a time. Taken before @tree_lock. */
};

struct tree_nodes {
	struct tree_node **at;
	size_t n;
	size_t room;
};

/* On the heap. */
struct tree_changes {
	struct tree_nodes contents; /* Files that read differently. */
	struct tree_nodes entries;  /* Nodes that came or went. */
};

/* Writes @text to @file as the kernel would take it. Fails with the kernel's errno. */
int live_write(struct live *live, struct tree_node *file, const char *text,
	       struct tree_changes *changes);
