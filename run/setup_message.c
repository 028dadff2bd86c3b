#include "run/setup_message.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/musl.h"

union fd_control {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof((struct setup_fds){ 0 }.at))];
};

int setup_message_send(int socket, const struct setup_message *message, struct setup_fds *fds)
{
	const size_t size = fds->n * sizeof(int);
	union fd_control control = { .bytes = { 0 } };
	struct iovec body = { .iov_base = (void *)message, .iov_len = sizeof(*message) };
	struct msghdr header = { .msg_iov = &body, .msg_iovlen = 1 };
	int r = 0;

	if (fds->n > 0) {
		control.header.cmsg_len = CMSG_LEN(size);
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&control.header), fds->at, size);
		header.msg_control = &control;
		header.msg_controllen = CMSG_SPACE(size);
	}
	if (sendmsg(socket, &header, MSG_NOSIGNAL) < 0)
		r = -errno;
	while (fds->n > 0)
		close(fds->at[--fds->n]);
	return r;
}

int setup_message_receive(int socket, struct setup_message *message, struct setup_fds *fds)
{
	union fd_control control;
	struct iovec body = { .iov_base = message, .iov_len = sizeof(*message) };
	struct msghdr header = { .msg_iov = &body,
				 .msg_iovlen = 1,
				 .msg_control = &control,
				 .msg_controllen = sizeof(control) };

	fds->n = 0;
	if (TEMP_FAILURE_RETRY(recvmsg(socket, &header, MSG_CMSG_CLOEXEC)) != sizeof(*message))
		return -EPIPE;
	if (header.msg_controllen > 0) {
		fds->n = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(fds->at, CMSG_DATA(&control.header), fds->n * sizeof(int));
	}
	return 0;
}
