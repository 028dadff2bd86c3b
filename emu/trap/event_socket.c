#include "emu/trap/event_socket.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

int event_socket_open(struct event_socket *socket, int epoll, uint64_t token)
{
	struct epoll_event wanted = { .events = EPOLLOUT | EPOLLET, .data.u64 = token };
	struct stat status;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -errno;

	AUTO_FD int ours = ends[0];
	AUTO_FD int theirs = ends[1];

	if (send(ours, "", 1, MSG_OOB) < 0 || fstat(theirs, &status) < 0 ||
	    epoll_ctl(epoll, EPOLL_CTL_ADD, ours, &wanted) < 0)
		return -errno;
	*socket = (struct event_socket){ .fd = TAKE_FD(ours), .inode = status.st_ino };
	return TAKE_FD(theirs);
}

bool event_socket_is_closed(const struct event_socket *socket)
{
	struct pollfd state = { .fd = socket->fd };

	return poll(&state, 1, 0) > 0 && (state.revents & POLLHUP);
}

bool event_socket_is_read(const struct event_socket *socket)
{
	/* The kernel wakes us while the dropped byte's buffer still counts as one byte. */
	const int last_of_a_buffer = 1;
	int unread;

	return ioctl(socket->fd, TIOCOUTQ, &unread) == 0 && unread <= last_of_a_buffer;
}

void event_socket_answer(const struct event_socket *socket, const void *data, size_t size)
{
	struct iovec parts[] = { { .iov_base = (void *)data, .iov_len = size },
				 { .iov_base = (void *)"", .iov_len = 1 } };
	const struct msghdr message = { .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) };

	if (size == 0)
		shutdown(socket->fd, SHUT_WR);
	else
		sendmsg(socket->fd, &message, MSG_OOB | MSG_NOSIGNAL | MSG_DONTWAIT);
}
