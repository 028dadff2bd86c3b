/* Where a file's functions begin and end. Only from a beginning can x86 code be decoded. */
#pragma once

#include "emu/cpu/elf_image.h"

/*
 * Lists the functions in @code, in order and without overlap, on the heap. They come from
 * .eh_frame and Go's table, and from the symbols too if those two miss one of @sites.
 */
void functions_list(const struct elf_image *image, struct address_range code,
		    const struct addresses *sites, struct address_ranges *ret);

/* The number of the first function that ends after @address; functions->n if none does. */
size_t functions_search(const struct address_ranges *functions, uint64_t address);
/* The function that holds @address, or NULL. */
const struct address_range *functions_find(const struct address_ranges *functions,
					   uint64_t address);
