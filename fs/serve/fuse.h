/* Serving a tree through FUSE. */
#pragma once

#include "fs/serve/writes.h"

struct serve_options {
	struct tree_node *top; /* What the mount shows. */
	bool cache;
	struct knob_listener listener;
};

/* @machine and @tree must outlive the server, and nobody else may change @tree. */
struct server *server_new(const struct machine *machine, struct tree *tree,
			  const struct serve_options *options);
/* Stops its thread and unmounts, where either applies. @server may be NULL. */
void server_free(struct server *server);

/* Mounts on the absolute @directory, in such a way that the mount goes if the process is killed. */
int server_mount(struct server *server, const char *directory);
/* Serves until the mount goes, or SIGINT, SIGTERM or SIGHUP comes. */
void server_run(struct server *server);

/* Takes over @fd, the /dev/fuse of a mount that somebody else made, and serves it in a thread. */
int server_start(struct server *server, int fd);
