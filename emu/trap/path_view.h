/* What the tracer asks of whoever knows which paths lead to the machine's files. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"

struct path_request {
	pid_t task;       /* What /proc/self means. */
	const char *path; /* Absolute. */
	bool follows_link;
	bool opens;
	bool writes;
};

enum {
	PATH_KEPT,  /* The host's kernel finds the right file by the program's own path. */
	PATH_MOVED, /* It needs the other one. */
};

struct directory_entry {
	const char *name;
	uint64_t number;
	uint8_t type; /* As in struct dirent. */
};

DEFINE_VEC(directory_entries, struct directory_entry);

struct path_view {
	/* Appends the host's path of the file. Gives one of the above, or a negative errno. */
	int (*find)(void *data, const struct path_request *request, struct buf *out);
	/* The program's name for a host's path, as a part of it; NULL if they are the same. */
	const char *(*shown_name)(void *data, const char *path);
	/* If the host's @path is a directory of the machine, appends its entries on the heap. */
	bool (*list)(void *data, const char *path, struct directory_entries *entries);
	void *data;
};
