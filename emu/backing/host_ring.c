#include "emu/backing/host_ring.h"

#include <string.h>
#include <unistd.h>

struct host_ring {
	const struct host *host;
	struct perf_event_mmap_page *page;
	size_t mapped;
	const char *data;
	size_t size;
	uint64_t head;
	uint64_t tail;
};

struct host_ring *host_ring_map(const struct host *host, int fd, size_t pages)
{
	const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);

	for (; pages > 0; pages /= 2) {
		char *address = host->ops->map(fd, (pages + 1) * page_size);

		if (!address)
			continue;

		struct host_ring *ring = xcalloc(1, sizeof(*ring));

		*ring = (struct host_ring){ .host = host,
					    .page = (void *)address,
					    .mapped = (pages + 1) * page_size,
					    .data = address + page_size,
					    .size = pages * page_size };
		return ring;
	}
	return NULL;
}

void host_ring_free(struct host_ring *ring)
{
	if (ring)
		ring->host->ops->unmap(ring->page, ring->mapped);
	free(ring);
}

void host_ring_mark(struct host_ring *ring)
{
	ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

static void copy_from_tail(const struct host_ring *ring, void *to, size_t size)
{
	const size_t start = (size_t)(ring->tail % ring->size);
	const size_t before_end = MIN(size, ring->size - start);

	memcpy(to, ring->data + start, before_end);
	memcpy((char *)to + before_end, ring->data, size - before_end);
}

bool host_ring_next(struct host_ring *ring, union record_space *ret)
{
	/* Only now is the host told that the record before is done with. */
	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
	if (ring->tail == ring->head)
		return false;
	copy_from_tail(ring, ret, sizeof(ret->header));
	copy_from_tail(ring, ret, ret->header.size);
	ring->tail += ret->header.size;
	return true;
}

void host_ring_put_back(struct host_ring *ring, const union record_space *record)
{
	ring->tail -= record->header.size;
}
