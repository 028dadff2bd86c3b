/* Messages on a unix socket that carry descriptors along. */
#pragma once

#include "base/mem.h"

enum {
	MAX_MESSAGE_FDS = 4
};

struct message_fds {
	int at[MAX_MESSAGE_FDS];
	size_t n;
};

/* The descriptors stay the caller's. */
int fd_message_send(int socket, const void *data, size_t size, const struct message_fds *fds);
/* -EPIPE once the other end is closed, and -EMFILE if there was no room for the descriptors. */
int fd_message_receive(int socket, void *data, size_t size, struct message_fds *fds);
