/*
 * What the threads that serve one run share.
 *
 * A program waits for whoever holds the lock, and it can't even be killed while it waits in FUSE.
 * So the holder never does what could wait for the program: it doesn't touch the program's memory
 * or its list of mappings, and doesn't print.
 */
#pragma once

#include <pthread.h>

#include "emu/kernel/kernel.h"
#include "emu/kernel/observer.h"

/* What host->epoll reports. A stand-in's token is TOKEN_STAND_INS plus its number. */
enum {
	TOKEN_HOST_RINGS,
	TOKEN_WAKE_UP,
	TOKEN_RING_WRITER,
	TOKEN_STAND_INS,
};

struct emulator {
	pthread_mutex_t lock; /* It guards all that the pointers below lead to. */
	pthread_cond_t progress;
	/* One open at a time, until it has been reported. It is taken before @lock. */
	pthread_mutex_t open_lock;

	struct host *host;
	struct kernel *kernel;
	struct stand_ins *stand_ins;
	struct event_fs *event_fs; /* NULL until the first open, and without FUSE. */
	struct rings *rings;
	struct counter_pages *counter_pages;
	struct descriptors *descriptors;

	struct patcher *patcher;           /* It has locks of its own. */
	struct status_files *status_files; /* So has this. */

	/* For task_place.c and foreign_tools.c. They need no lock. */
	_Atomic bool has_explained_status;
	_Atomic bool has_explained_getcpu;
	_Atomic bool has_told_of_foreign_tool;
	_Atomic pid_t checked_thread;
	_Atomic ino_t harmless_program;
	struct observer observer;
	bool is_traced; /* The run has no namespaces and no FUSE, and tracer.h has every task. */
	int wake_up;    /* An eventfd that ends the sleep of the thread that gives the ticks. */
	_Atomic bool is_asleep;
};

/* Gives its argument. */
struct emulator *emulator_lock(struct emulator *emulator);
/* It then passes on the notices that were queued. */
void emulator_unlock(struct emulator *emulator);
void emulator_unlock_scope(struct emulator **emulator);

/* Holds the lock until the end of the scope. */
#define HOLD_LOCK(shared) \
	AUTO(emulator_unlock_scope) struct emulator *locked_ = emulator_lock(shared)

/* Lets go of the lock until @progress is signalled. False once @deadline has passed. */
bool emulator_wait(struct emulator *emulator, uint64_t deadline);
/* There may be work for the ticks, which stop while the program is idle. It needs no lock. */
void emulator_wake(struct emulator *emulator);
