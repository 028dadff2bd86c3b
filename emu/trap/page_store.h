/* The pages of a mapped file, which the kernel may write back and drop at any time. */
#pragma once

#include "base/mem.h"

/* All zero is a file that is all zero. */
struct page_store {
	VEC(char *) blocks;
};

void page_store_write(struct page_store *store, uint64_t offset, const void *data, size_t size);
/* Leaves alone the parts of @data that were never written. */
void page_store_read(const struct page_store *store, uint64_t offset, void *data, size_t size);
void page_store_free(struct page_store *store);
