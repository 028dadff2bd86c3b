#include "base/fd_message.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

union control_space {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(MAX_MESSAGE_FDS * sizeof(int))];
};

int fd_message_send(int socket, const void *data, size_t size, const struct message_fds *fds)
{
	const socklen_t fds_size = (socklen_t)(fds->n * sizeof(int));
	union control_space control = { 0 };
	struct iovec part = { .iov_base = (void *)data, .iov_len = size };
	struct msghdr message = { .msg_iov = &part, .msg_iovlen = 1 };

	if (fds->n > 0) {
		message.msg_control = &control;
		message.msg_controllen = (socklen_t)CMSG_SPACE(fds_size);
		control.header.cmsg_len = (socklen_t)CMSG_LEN(fds_size);
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&control.header), fds->at, fds_size);
	}
	while (sendmsg(socket, &message, MSG_NOSIGNAL) < 0)
		if (errno != EINTR)
			return -errno;
	return 0;
}

int fd_message_receive(int socket, void *data, size_t size, struct message_fds *fds)
{
	union control_space control = { 0 };
	struct iovec part = { .iov_base = data, .iov_len = size };
	struct msghdr message = { .msg_iov = &part,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };
	ssize_t received;

	fds->n = 0;
	while ((received = recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) < 0)
		if (errno != EINTR)
			return -errno;
	if (control.header.cmsg_type == SCM_RIGHTS) {
		fds->n = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(fds->at, CMSG_DATA(&control.header), fds->n * sizeof(int));
	}
	if ((size_t)received != size)
		return -EPIPE;
	return message.msg_flags & MSG_CTRUNC ? -EMFILE : 0;
}
