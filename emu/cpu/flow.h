/*
 * How control can reach the code around a segment's sites. A patch is safe only if nothing jumps
 * into the bytes that it overwrites, so whatever might do so is taken to.
 */
#pragma once

#include "emu/cpu/elf_image.h"
#include "emu/cpu/instruction.h"

enum {
	/* How far a short jump can go, from its own end. */
	SHORT_REACH = 127
};

struct function_flow {
	struct address_range bounds;
	struct instructions instructions; /* Up to the first bytes that are no instruction. */
	/* It may jump to addresses that it computes from its own, or has bytes that are no code. */
	bool has_unknown_entries;
};

struct flow {
	const struct elf_image *image;
	struct address_range code;
	struct address_ranges functions;
	struct function_flow **decoded; /* For each function; NULL unless it was needed. */
	struct address_ranges paddings; /* NOPs and INT3s that follow a return or a jump. */
	struct addresses
		lookalikes; /* The sites that proved to be a part of another instruction. */
	uint8_t *marks;     /* For each byte of @code. */
	struct arena arena;
};

/* Studies the functions in @code that hold one of @sites, and all that may jump into them. */
void flow_study(struct flow *flow, const struct elf_image *image, struct address_range code,
		const struct addresses *sites);
void flow_free(struct flow *flow);

/* The function that holds one of those sites that is no lookalike, or NULL. */
const struct function_flow *flow_function(const struct flow *flow, uint64_t site);
/* Whether something may jump into @range. */
bool flow_enters(const struct flow *flow, struct address_range range);
/* Whether a known path leads to the function's instruction @index. If not, it may be data. */
bool flow_reaches(const struct flow *flow, const struct function_flow *function, size_t index);
/* For a site in no function: whether the bytes from the last function's end decode up to it. */
bool flow_suggests_code(const struct flow *flow, uint64_t site);
