/*
 * A stand-in is the descriptor that a program gets in place of an event's: a file of the event
 * mount, or else a socket. Its reads reach pmufs with no trap, so every copy of it reads alike.
 */
#pragma once

#include "base/map.h"
#include "emu/trap/event_socket.h"
#include "emu/trap/page_store.h"

struct stand_in {
	uint32_t number;
	uint64_t event_id;          /* 0 until it is given out, and once another has replaced it. */
	struct event_socket socket; /* Its descriptor is negative for a file. */
	bool gave_end_of_file;
	bool was_mapped; /* The kernel may have its pages in the cache. */
	struct page_store pages;

	/* Where the program last used it. */
	pid_t task;
	pid_t process;
	int fd;

	uint64_t poll_handle; /* 0 until it is polled. */
	bool has_news;        /* The next poll of its ring gives POLLIN. */
	bool has_hung_up;
	struct mapped_ring *ring; /* See rings.h. */
};

struct stand_ins *stand_ins_new(void);
/* They must all have been removed. */
void stand_ins_free(struct stand_ins *stand_ins);

struct stand_in *stand_ins_add(struct stand_ins *stand_ins);
/* Makes it a socket, which it then owns. */
void stand_ins_set_socket(struct stand_ins *stand_ins, struct stand_in *stand_in,
			  struct event_socket socket);
/* An earlier stand-in for that event then stands for nothing. */
void stand_ins_bind(struct stand_ins *stand_ins, struct stand_in *stand_in, uint64_t event_id);
void stand_ins_remove(struct stand_ins *stand_ins, struct stand_in *stand_in);

/* Each of these gives NULL if there is none. */
struct stand_in *stand_ins_at(const struct stand_ins *stand_ins, uint64_t number);
struct stand_in *stand_ins_of_event(const struct stand_ins *stand_ins, uint64_t event_id);
/* By what /proc/PID/fd shows for a descriptor. */
struct stand_in *stand_ins_of_link(const struct stand_ins *stand_ins, const char *link);
/* One more than the highest number in use. */
uint32_t stand_ins_end(const struct stand_ins *stand_ins);

static inline bool stand_in_is_socket(const struct stand_in *stand_in)
{
	return stand_in->socket.fd >= 0;
}
