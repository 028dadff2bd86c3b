/* How the program's process tells pmufs of its set-up, before it becomes the program. */
#pragma once

#include "base/error.h"

enum setup_step {
	SETUP_FUSE, /* With the descriptor to serve. */
	SETUP_NO_FUSE,
	SETUP_READY, /* With the descriptors of the emulated kernel, if there is one. */
	SETUP_FAILED
};

struct setup_message {
	enum setup_step step;
	struct error err; /* For SETUP_FAILED. */
};

/* The descriptors that go along with a message. All zero is none. */
struct setup_fds {
	int at[4];
	size_t n;
};

/* Sends the message, and closes @fds. */
int setup_message_send(int socket, const struct setup_message *message, struct setup_fds *fds);
/* -EPIPE once the other end is closed. */
int setup_message_receive(int socket, struct setup_message *message, struct setup_fds *fds);
