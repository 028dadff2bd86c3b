/* Reading the ring in which the host's kernel writes an event's records. */
#pragma once

#include "emu/backing/host.h"

/* Room for the largest record: its size has 16 bits. */
union record_space {
	struct perf_event_header header;
	uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

/* Takes fewer than @pages if the host's allowance is short. NULL if not even one is left. */
struct host_ring *host_ring_map(const struct host *host, int fd, size_t pages);
/* @ring may be NULL. */
void host_ring_free(struct host_ring *ring);

/* Notes how far the host has written. host_ring_next() goes no further. */
void host_ring_mark(struct host_ring *ring);
/* Takes the oldest record out, and says whether there was one. */
bool host_ring_next(struct host_ring *ring, union record_space *ret);
/* Undoes the last host_ring_next(), which gave @record. */
void host_ring_put_back(struct host_ring *ring, const union record_space *record);
