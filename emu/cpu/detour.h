/* Choosing, for one site, the bytes to overwrite so that the program goes by way of a stub. */
#pragma once

#include "emu/cpu/flow.h"

enum {
	MAX_DISPLACED = 8
};

/*
 * The stub does the work of @instructions, and then jumps to what follows them. It is reached by a
 * jump that overwrites the start of the first. Where there is padding nearby, that is a short jump
 * to a long one in the padding, and the site is the only instruction.
 */
struct detour {
	uint64_t site;
	enum instruction_kind kind; /* The site's. */
	uint64_t padding;           /* Where the long jump goes, or 0. */
	uint8_t padding_bytes[JUMP_SIZE];
	size_t count;
	struct instruction instructions[MAX_DISPLACED];
};

DEFINE_VEC(detours, struct detour);

/*
 * Adds a detour for the function's instruction @index, which must come after those of @detours.
 * Gives NULL, or else the reason why none is safe.
 */
const char *detour_plan(const struct flow *flow, const struct function_flow *function, size_t index,
			struct detours *detours);

static inline uint64_t detour_start(const struct detour *detour)
{
	return detour->instructions[0].address;
}

static inline uint64_t detour_end(const struct detour *detour)
{
	return instruction_end(&detour->instructions[detour->count - 1]);
}
