/* Writing records into a ring that a program has mapped, by Linux's rules. Pure. */
#pragma once

#include "emu/kernel/record.h"

struct ring_buffer {
	struct perf_event_mmap_page *page;
	char *data;
	uint64_t size;      /* Of the data: a power of two. */
	uint64_t watermark; /* A wake-up comes after this many bytes. */
	bool overwrites;    /* It is mapped read-only, so the program sets no tail. */
	bool is_backward;
	bool is_paused;

	uint64_t head;
	uint64_t lost;
	uint64_t bytes_since_wake_up;
	uint32_t samples_since_wake_up;
};

/* What the ring needs to know of the event that writes a record. */
struct ring_author {
	uint64_t id;
	uint32_t wakeup_events; /* 0 if only the watermark wakes. */
	uint32_t sample_id_words;
	uint64_t sample_id[MAX_SAMPLE_ID_WORDS];
};

enum ring_result {
	RING_WRITTEN,
	RING_WAKES_READER,
	RING_DROPPED,
};

/* Fills in the first page of a mapping that has @data_size bytes after it. */
void ring_page_init(struct perf_event_mmap_page *page, uint64_t data_size);

/* Writes data_head. Linux does so at each record, even at one that it drops. */
void ring_buffer_show_head(const struct ring_buffer *ring);
/* A LOST record goes first, if earlier ones were dropped. */
enum ring_result ring_buffer_write(struct ring_buffer *ring, const struct ring_author *author,
				   const struct perf_event_header *record);
