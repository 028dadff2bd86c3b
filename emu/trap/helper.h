/*
 * A process that does for pmufs what waits for pmufs's own FUSE server. A thread that did so could
 * never be killed: it would keep /dev/fuse open, and so wait for ever for a server that is dead.
 */
#pragma once

#include <sys/types.h>

struct helper {
	pid_t pid; /* 0 if it was never started. */
	int socket;
};

/*
 * Runs @body in a child that has no other descriptors than these two. It should return when its
 * socket ends. @socket_type is SOCK_STREAM or SOCK_SEQPACKET, and @kept_fd may be -1.
 */
int helper_start(struct helper *helper, const char *name, int socket_type, int kept_fd,
		 void (*body)(int socket, int kept_fd));
/* Closes the socket and waits for the child. */
void helper_stop(struct helper *helper);

/* Asks that the calling thread runs before the program's, where the host allows it. */
void hurry_this_thread(void);
