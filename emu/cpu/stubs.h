/* Writing a segment's stubs into a process, and the jumps that lead to them. */
#pragma once

#include "emu/cpu/address_space.h"
#include "emu/cpu/code_file.h"

/* A segment where one process has it. */
struct placed_segment {
	const struct code_segment *segment;
	uint64_t bias; /* Added to the file's addresses. */
};

enum site_state {
	SITE_AS_IN_FILE,
	SITE_PATCHED,
	SITE_CHANGED, /* By somebody else, such as a debugger. */
};

/* How many bytes the segment's stubs take. */
size_t stubs_size(const struct code_segment *segment);
enum site_state stubs_site_state(const struct address_space *space, struct placed_segment placed,
				 const struct detour *detour);

/*
 * Writes the stubs at @area, and then patches each site that is as in the file. No thread may be
 * running the segment's code. Appends the other detours to @skipped, on the heap. -ERANGE if the
 * area is too far away.
 */
int stubs_install(const struct address_space *space, struct placed_segment placed, uint64_t area,
		  struct detours *skipped);
