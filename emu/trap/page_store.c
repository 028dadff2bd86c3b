#include "emu/trap/page_store.h"

#include <string.h>

/* No page is smaller, and the kernel reads and writes whole pages. */
enum {
	BLOCK_BYTES = 4096
};

void page_store_write(struct page_store *store, uint64_t offset, const void *data, size_t size)
{
	for (size_t done = 0; done + BLOCK_BYTES <= size; done += BLOCK_BYTES) {
		const size_t index = (size_t)((offset + done) / BLOCK_BYTES);

		while (store->blocks.n <= index)
			VEC_PUSH(&store->blocks, NULL);
		if (!store->blocks.at[index])
			store->blocks.at[index] = xcalloc(1, BLOCK_BYTES);
		memcpy(store->blocks.at[index], (const char *)data + done, BLOCK_BYTES);
	}
}

void page_store_read(const struct page_store *store, uint64_t offset, void *data, size_t size)
{
	for (size_t done = 0; done + BLOCK_BYTES <= size; done += BLOCK_BYTES) {
		const size_t index = (size_t)((offset + done) / BLOCK_BYTES);

		if (index < store->blocks.n && store->blocks.at[index])
			memcpy((char *)data + done, store->blocks.at[index], BLOCK_BYTES);
	}
}

void page_store_free(struct page_store *store)
{
	VEC_EACH(block, &store->blocks)
		free(*block);
	free(store->blocks.at);
}
