/*
 * The helper that maps the same files as the program, and writes records into them. pmufs can't
 * map them itself: a page fault, and even the exit of a process, would wait for its own server.
 */
#pragma once

#include <fcntl.h>

#include "emu/kernel/counter_view.h"
#include "emu/kernel/ring_buffer.h"

enum ring_order_kind {
	RING_MAP,
	RING_UNMAP,
	RING_PAUSE,
	RING_SHOW_HEAD, /* Anew, in case the program has written over it. */
	RING_WRITE,     /* The record follows. */
	RING_SIGNAL,
	RING_SYNC,
	RING_SHOW_COUNTER, /* In the first page, which needs no ring. */
	RING_DROP_COUNTER,
};

/* Where a program has mapped a ring. */
struct ring_place {
	uint64_t start;
	uint64_t end; /* 0 if it has none. */
};

/* How a program has asked, with fcntl(), to be told of overflows. */
struct overflow_signal {
	struct f_owner_ex owner;
	int number; /* 0 stands for SIGIO. */
	int fd;     /* For si_fd. */
	bool is_last;
	pid_t holder; /* The task that has that descriptor. */
	struct ring_place place;
};

struct ring_shape {
	uint64_t size; /* Of the data. */
	uint64_t watermark;
	bool overwrites;
	bool is_backward;
};

struct ring_order {
	enum ring_order_kind kind;
	uint32_t file;
	uint64_t size; /* With what follows. */
	union {
		struct ring_shape shape;
		bool is_paused;
		struct ring_author author;
		struct overflow_signal signal;
		uint64_t sync;
		struct counter_view counter;
	};
};

struct ring_report {
	enum {
		RING_HAS_NEWS,  /* The value is the file's number. */
		RING_LOST_ONE,  /* The value is the author's id. */
		RING_IS_SYNCED, /* The value is that of the order. */
	} kind;
	uint64_t value;
};

/* The helper's body: obeys the orders on @socket until it ends. @root is the event mount's. */
void ring_writer_run(int socket, int root);
