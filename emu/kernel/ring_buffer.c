#include "emu/kernel/ring_buffer.h"

#include <string.h>
#include <unistd.h>

struct lost_record {
	struct perf_event_header header;
	uint64_t id;
	uint64_t lost;
	uint64_t sample_id[MAX_SAMPLE_ID_WORDS];
};

void ring_page_init(struct perf_event_mmap_page *page, uint64_t data_size)
{
	page->cap_bit0_is_deprecated = 1;
	page->size = offsetof(struct perf_event_mmap_page, __reserved);
	page->data_offset = (uint64_t)sysconf(_SC_PAGESIZE);
	page->data_size = data_size;
	page->data_head = 0;
	page->data_tail = 0;
}

/* One byte always stays free, or a full ring would look like an empty one. */
static bool has_room(const struct ring_buffer *ring, uint64_t size)
{
	if (ring->overwrites)
		return size < ring->size;

	const uint64_t tail = __atomic_load_n(&ring->page->data_tail, __ATOMIC_ACQUIRE);
	const uint64_t used = ring->is_backward ? tail - ring->head : ring->head - tail;

	return (used & (ring->size - 1)) + size < ring->size;
}

static void copy_in(struct ring_buffer *ring, uint64_t offset, const void *from, size_t size)
{
	const size_t start = (size_t)(offset & (ring->size - 1));
	const size_t before_end = MIN(size, (size_t)ring->size - start);

	memcpy(ring->data + start, from, before_end);
	memcpy(ring->data, (const char *)from + before_end, size - before_end);
}

static struct lost_record lost_record(const struct ring_buffer *ring,
				      const struct ring_author *author)
{
	const size_t sample_id_size = author->sample_id_words * sizeof(uint64_t);
	struct lost_record record = { .header.type = PERF_RECORD_LOST,
				      .id = author->id,
				      .lost = ring->lost };

	record.header.size = (uint16_t)(offsetof(struct lost_record, sample_id) + sample_id_size);
	memcpy(record.sample_id, author->sample_id, sample_id_size);
	return record;
}

static bool should_wake(struct ring_buffer *ring, const struct ring_author *author,
			const struct perf_event_header *record, uint64_t size)
{
	bool wakes = false;

	ring->bytes_since_wake_up += size;
	if (ring->bytes_since_wake_up > ring->watermark) {
		ring->bytes_since_wake_up %= ring->watermark;
		wakes = true;
	}
	if (record->type == PERF_RECORD_SAMPLE && author->wakeup_events > 0 &&
	    ++ring->samples_since_wake_up >= author->wakeup_events) {
		ring->samples_since_wake_up = 0;
		wakes = true;
	}
	return wakes;
}

void ring_buffer_show_head(const struct ring_buffer *ring)
{
	__atomic_store_n(&ring->page->data_head, ring->head, __ATOMIC_RELEASE);
}

enum ring_result ring_buffer_write(struct ring_buffer *ring, const struct ring_author *author,
				   const struct perf_event_header *record)
{
	struct lost_record lost = { 0 };

	if (ring->lost > 0)
		lost = lost_record(ring, author);

	const uint64_t size = (uint64_t)lost.header.size + record->size;

	if (ring->is_paused || !has_room(ring, size)) {
		ring->lost++;
		ring_buffer_show_head(ring);
		return RING_DROPPED;
	}

	const uint64_t start = ring->is_backward ? ring->head - size : ring->head;

	copy_in(ring, start, &lost, lost.header.size);
	copy_in(ring, start + lost.header.size, record, record->size);
	ring->lost = 0;
	ring->head = ring->is_backward ? start : start + size;
	ring_buffer_show_head(ring);
	return should_wake(ring, author, record, size) ? RING_WAKES_READER : RING_WRITTEN;
}
