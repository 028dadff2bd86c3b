/*
 * A trapped system call, and how its handler reaches the caller. Reaching memory may wait for the
 * program, so none of these functions is called with the emulator's lock held.
 */
#pragma once

#include "base/buf.h"
#include "emu/trap/emulator.h"

struct call {
	struct emulator *emulator;
	pid_t thread;
	int number;
	uint64_t args[6];
	uint64_t return_address;

	int listener;
	uint64_t id;
	bool can_be_interrupted; /* Before Linux 5.19, a signal ends the call even while we work. */
};

/* A handler gives a value, a negative errno, or one of these. */
enum {
	REPLY_CONTINUE = INT32_MIN, /* The host's kernel takes the call as it is. */
	REPLY_SENT,
};

bool call_is_pending(const struct call *call);

/* All of it, or -EFAULT; or -EACCES, with a notice, where we are barred from the process. */
int call_read_memory(const struct call *call, uint64_t address, void *data, size_t size);
/* It never writes after the call has returned. */
int call_write_memory(const struct call *call, uint64_t address, const void *data, size_t size);
/* Appends a string. -E2BIG if it has @limit bytes or more. */
int call_read_string(const struct call *call, uint64_t address, size_t limit, struct buf *out);

/* Answers the call with the lowest free descriptor, for our @fd. Gives its number. */
int call_return_fd(const struct call *call, int fd, bool cloexec);
/* Puts our @fd in place of the caller's descriptor @number, which the call itself names. */
int call_replace_fd(const struct call *call, int fd, int number);

/* Our id for the task that the caller means by @pid, or -ESRCH. */
pid_t call_task(const struct call *call, pid_t pid);
