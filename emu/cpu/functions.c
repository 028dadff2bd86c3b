#include "emu/cpu/functions.h"

#include <string.h>

enum {
	/* DW_EH_PE_pcrel | DW_EH_PE_sdata4, which is what x86-64's small code model uses. */
	ENCODING_RELATIVE_32 = 0x1b,
};

/* The first word of Go's table, in Go 1.18 and since Go 1.20. */
#define GO_MAGIC_1_18 UINT32_C(0xfffffff0)
#define GO_MAGIC_1_20 UINT32_C(0xfffffff1)

/* How a record of .eh_frame begins if it describes a function. */
struct frame_record {
	uint32_t length;        /* Of what follows this member. */
	uint32_t common_record; /* 0 in a record that only holds what others have in common. */
	int32_t start;          /* Relative to this member. */
	uint32_t size;
};

struct frame_index {
	uint8_t version;
	uint8_t encodings[3];
	int32_t records; /* Relative to this member. */
};

struct go_table {
	uint32_t magic;
	uint32_t sizes;
	uint64_t function_count;
	uint64_t file_count;
	uint64_t text;
	uint64_t other_offsets[4];
	uint64_t functions_offset;
};

/* The next entry's @start is this function's end. */
struct go_function {
	uint32_t start; /* Relative to the text. */
	uint32_t details;
};

struct listing {
	const struct elf_image *image;
	struct address_range code;
	struct address_ranges *functions;
};

static void add(const struct listing *listing, uint64_t start, uint64_t size)
{
	if (size > 0 && range_has(listing->code, start) && size <= listing->code.end - start)
		VEC_PUSH(listing->functions, (struct address_range){ start, start + size });
}

static struct address_range find_frames(const struct elf_image *image)
{
	const Elf64_Shdr *section = elf_find_section(image, ".eh_frame");
	const Elf64_Phdr *segment = elf_find_segment(image, PT_GNU_EH_FRAME);
	struct frame_index index;

	if (section)
		return (struct address_range){ section->sh_addr,
					       section->sh_addr + section->sh_size };
	if (!segment || !elf_read(image, segment->p_vaddr, &index, sizeof(index)) ||
	    index.encodings[0] != ENCODING_RELATIVE_32)
		return (struct address_range){ 0 };
	return elf_rest_of_segment(image, segment->p_vaddr + offsetof(struct frame_index, records) +
						  (uint64_t)index.records);
}

/*
 * Every record is read as ENCODING_RELATIVE_32. One with 64-bit addresses then has a size of 0 or
 * -1, and one with absolute addresses starts after the records, so add() drops both.
 */
static void add_from_frames(const struct listing *listing)
{
	const struct address_range frames = find_frames(listing->image);
	struct frame_record record;

	for (uint64_t at = frames.start;
	     at < frames.end && elf_read(listing->image, at, &record, sizeof(record)) &&
	     record.length > 0;
	     at += sizeof(record.length) + record.length)
		if (record.common_record != 0)
			add(listing,
			    at + offsetof(struct frame_record, start) + (uint64_t)record.start,
			    record.size);
}

static void add_from_go_table(const struct listing *listing)
{
	const struct elf_image *image = listing->image;
	const Elf64_Shdr *section = elf_find_section(image, ".gopclntab");
	const Elf64_Shdr *text = elf_find_section(image, ".text");
	struct go_function pair[2];
	struct go_table table;

	if (!section)
		section = elf_find_section(image, ".data.rel.ro.gopclntab");
	if (!section || !text || !elf_read(image, section->sh_addr, &table, sizeof(table)) ||
	    (table.magic != GO_MAGIC_1_18 && table.magic != GO_MAGIC_1_20))
		return;
	/* A position-independent program may leave this for the loader to fill in. */
	if (table.text == 0)
		table.text = text->sh_addr;

	const uint64_t entries = section->sh_addr + table.functions_offset;

	for (uint64_t i = 0; i < table.function_count &&
			     elf_read(image, entries + i * sizeof(*pair), pair, sizeof(pair));
	     i++)
		add(listing, table.text + pair[0].start, pair[1].start - pair[0].start);
}

static int compare_functions(const void *a, const void *b)
{
	const struct address_range *first = a;
	const struct address_range *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

/* Functions that overlap become one. */
static void put_in_order(struct address_ranges *functions)
{
	size_t kept = 0;

	VEC_SORT(functions, compare_functions);
	VEC_EACH(function, functions) {
		if (kept > 0 && function->start < functions->at[kept - 1].end)
			functions->at[kept - 1].end =
				MAX(functions->at[kept - 1].end, function->end);
		else
			functions->at[kept++] = *function;
	}
	functions->n = kept;
}

/* Assembly code often states no size. Such a function gets one byte here, and grows later. */
static void add_from_symbols(const struct listing *listing, const Elf64_Shdr *section)
{
	size_t count;
	const Elf64_Sym *symbols = elf_symbols(listing->image, section, &count);

	for (const Elf64_Sym *symbol = symbols; count > 0; symbol++, count--)
		if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF)
			add(listing, symbol->st_value, MAX(symbol->st_size, 1));
}

static void grow_unsized(const struct listing *listing)
{
	struct address_ranges *functions = listing->functions;

	for (size_t i = 0; i < functions->n; i++) {
		if (functions->at[i].end - functions->at[i].start > 1)
			continue;
		if (i + 1 < functions->n)
			functions->at[i].end = functions->at[i + 1].start;
		else
			functions->at[i].end = listing->code.end;
	}
}

static bool covers_all(const struct address_ranges *functions, const struct addresses *sites)
{
	VEC_EACH(site, sites)
		if (!functions_find(functions, *site))
			return false;
	return true;
}

void functions_list(const struct elf_image *image, struct address_range code,
		    const struct addresses *sites, struct address_ranges *ret)
{
	const struct listing listing = { image, code, ret };

	add_from_frames(&listing);
	add_from_go_table(&listing);
	put_in_order(ret);
	if (covers_all(ret, sites))
		return;
	for (size_t i = 0; i < image->section_count; i++)
		add_from_symbols(&listing, &image->sections[i]);
	put_in_order(ret);
	grow_unsized(&listing);
}

size_t functions_search(const struct address_ranges *functions, uint64_t address)
{
	size_t low = 0;
	size_t high = functions->n;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (functions->at[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct address_range *functions_find(const struct address_ranges *functions, uint64_t address)
{
	const size_t index = functions_search(functions, address);

	if (index < functions->n && range_has(functions->at[index], address))
		return &functions->at[index];
	return NULL;
}
