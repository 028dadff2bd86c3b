/*
 * Threads that take jobs from one source. One thread is the fastest, but a job may have to wait
 * for the program: for a page that its userfaultfd handler fills, say, while that handler makes a
 * trapped call of its own. So another thread starts whenever all of them are stuck.
 */
#pragma once

#include <pthread.h>

#include "base/mem.h"

enum receipt {
	RECEIVED_JOB,
	RECEIVED_NOTHING,
	RECEIVED_END,
};

struct worker_ops {
	size_t job_size;
	/* Waits in a system call, which a signal interrupts when the workers are stopped. */
	enum receipt (*receive)(void *data, void *job);
	void (*serve)(void *data, void *job);
};

struct workers *workers_start(const struct worker_ops *ops, void *data);
/* Waits for the jobs in progress. @workers may be NULL. */
void workers_stop(struct workers *workers);

/* Call it at each tick. Says whether any job was in progress since the last one. */
bool workers_watch(struct workers *workers);
bool workers_are_idle(struct workers *workers);
/* The calling job is about to wait for another job. */
void workers_keep_spare(struct workers *workers);

/* Starts a thread that takes no signals. */
int thread_start(pthread_t *thread, void *(*body)(void *data), void *data);
