/* An x86-64 ELF file that a program has mapped. No offset or size in it is trusted. */
#pragma once

#include <elf.h>

#include "base/mem.h"

enum {
	X86_PAGE_SIZE = 4096
};

/* Addresses as the file states them, from @start up to but not including @end. */
struct address_range {
	uint64_t start;
	uint64_t end;
};

DEFINE_VEC(address_ranges, struct address_range);
DEFINE_VEC(addresses, uint64_t);

struct elf_image {
	const uint8_t *data;
	size_t size;
	const Elf64_Ehdr *header;
	const Elf64_Phdr *segments;
	size_t segment_count;
	const Elf64_Shdr *sections; /* There may be none. */
	size_t section_count;
};

/* -ENOEXEC if it is no x86-64 program or library. */
int elf_image_open(struct elf_image *image, int fd);
void elf_image_close(struct elf_image *image);
/* The same for a file in memory, which is aligned as malloc() does. It needs no close. */
int elf_image_view(struct elf_image *image, const void *data, size_t size);

/* The @size bytes that are loaded at @address, or NULL if the file does not have them all. */
const uint8_t *elf_bytes(const struct elf_image *image, uint64_t address, uint64_t size);
/* Says whether the file has them. */
bool elf_read(const struct elf_image *image, uint64_t address, void *data, size_t size);
/* The part of the loaded segment that holds @address which follows it; empty if there is none. */
struct address_range elf_rest_of_segment(const struct elf_image *image, uint64_t address);

/* Each of these gives NULL if there is none. */
const Elf64_Phdr *elf_find_segment(const struct elf_image *image, uint32_t type);
const Elf64_Shdr *elf_find_section(const struct elf_image *image, const char *name);
const char *elf_soname(const struct elf_image *image);
/* The file defines the symbol unless its st_shndx is SHN_UNDEF. */
const Elf64_Sym *elf_find_dynamic_symbol(const struct elf_image *image, const char *name);
/* One that the file defines, whether it exports it or not. */
const Elf64_Sym *elf_find_function(const struct elf_image *image, const char *name);

/* The symbols, or the relocations, of @section. None if it is of another type. */
const Elf64_Sym *elf_symbols(const struct elf_image *image, const Elf64_Shdr *section,
			     size_t *count);
const Elf64_Rela *elf_relocations(const struct elf_image *image, const Elf64_Shdr *section,
				  size_t *count);

/* Whether the loader writes addresses into the file's code. */
bool elf_has_text_relocations(const struct elf_image *image);

static inline bool range_has(struct address_range range, uint64_t address)
{
	return address >= range.start && address < range.end;
}

static inline uint64_t page_start(uint64_t address)
{
	return address & ~(uint64_t)(X86_PAGE_SIZE - 1);
}

static inline uint64_t page_end(uint64_t address)
{
	return page_start(address + X86_PAGE_SIZE - 1);
}
