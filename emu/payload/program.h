/* The processes that are sampled: their mappings, and their code. */
#pragma once

#include "emu/payload/decoder.h"
#include "emu/payload/memory_map.h"

struct program {
	pid_t process;
	/* It changes with the code that is mapped, so what is worked out can be kept under it. */
	uint64_t code_serial;
	struct route_cache *routes; /* All programs share it. See route.h. */

	/* These belong to program.c. */
	struct programs *all;
	struct memory_map map;
	uint64_t map_read_at;
	uint64_t pause_between_reads;
	uint64_t used_at;
	bool lacks_address;
};

struct programs *programs_new(struct route_cache *routes);
void programs_free(struct programs *programs);

/* A new one has no mappings yet. The result is valid until the next call of these three. */
struct program *programs_get(struct programs *programs, pid_t process, uint64_t now);
/* Takes @map over. An empty one changes nothing, since an ended process may still have samples. */
void programs_enter_map(struct programs *programs, pid_t process, struct memory_map *map,
			uint64_t now);
void programs_note_exec(struct programs *programs, pid_t process);

/*
 * Reading and searching code may take about a millisecond from this call to the next. After that,
 * only what is known is used. So a flood of samples in new code gets poorer payloads, and does not
 * hold up the program.
 */
void programs_renew_allowance(struct programs *programs);
/* Charges a small step of work, and says whether the allowance had room for it. */
bool program_spend(const struct program *program);

/* Whether its map is old, or has lacked an address and was not read a moment ago. */
bool program_needs_map(const struct program *program, uint64_t now);
bool program_has_map(const struct program *program);

/* NULL if nothing is known to be mapped there. */
const struct region *program_region(struct program *program, uint64_t address);
/* Its flow is FLOW_UNKNOWN unless the code is mapped from a file that we can read. */
struct decoded_instruction program_instruction(struct program *program, uint64_t address);
