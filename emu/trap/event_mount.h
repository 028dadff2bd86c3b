/*
 * The FUSE mount whose files stand in for events. It is attached nowhere, so the program sees
 * only the descriptors. A helper makes it and opens its files.
 */
#pragma once

#include "base/mem.h"
#include "emu/trap/helper.h"

struct event_mount {
	struct helper opener;
	int device; /* /dev/fuse, to be served. */
	int root;
};

enum {
	EVENT_FILE_NAME_SIZE = 64
};

/* Fails where /dev/fuse, or the right to mount it, is not to be had. */
int event_mount_start(struct event_mount *mount);
void event_mount_stop(struct event_mount *mount);

/* Asks for a file to be opened. Files are received in the order in which they were asked for. */
int event_mount_ask(const struct event_mount *mount, uint32_t number, int open_flags);
/* Gives the descriptor, or a negative errno. It waits for the mount's server. */
int event_mount_receive(const struct event_mount *mount, uint32_t *number);

/* The name says what the file is to whoever reads /proc/PID/fd. @server is pmufs's process id. */
void event_file_name(pid_t server, uint32_t number, char name[EVENT_FILE_NAME_SIZE]);
/* The number in the name of one of this process's files, or 0. */
uint32_t event_file_number(const char *name);
