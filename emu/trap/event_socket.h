/*
 * The stand-in where there is no FUSE: one end of a unix socket, in which an urgent byte waits.
 * A plain read() drops that byte and sleeps. Our end then has room again, and that wakes us to
 * send the count, with a new urgent byte after it.
 */
#pragma once

#include <sys/types.h>

#include "base/mem.h"

struct event_socket {
	int fd;         /* Our end. */
	uint64_t inode; /* Of the program's end, as /proc/PID/fd shows it. */
};

/*
 * Gives the program's end, and has @epoll report @token at each read and at the close.
 * -EOPNOTSUPP where the host's kernel lacks CONFIG_AF_UNIX_OOB, as all before 5.15 do.
 */
int event_socket_open(struct event_socket *socket, int epoll, uint64_t token);

bool event_socket_is_closed(const struct event_socket *socket);
bool event_socket_is_read(const struct event_socket *socket);
/* With @size 0, this and every later read give end-of-file. */
void event_socket_answer(const struct event_socket *socket, const void *data, size_t size);
