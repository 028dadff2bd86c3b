/* How the child that sets a session up reports to pmufs. */
#pragma once

#include "base/error.h"

struct report {
	enum {
		REPORT_FUSE, /* With the descriptor to serve. */
		REPORT_NO_FUSE,
		REPORT_READY, /* With the seccomp listener, if there is one. */
		REPORT_FAILED
	} kind;
	struct error err;
};

/* @fd goes along unless it is negative. */
int channel_send(int socket, const struct report *report, int fd);
/* *@fd is -1 if none came along. -EPIPE once the other end is closed. */
int channel_receive(int socket, struct report *report, int *fd);
