/*
 * A way that the program could take through its code, from one instruction to another. It is the
 * one that compilers expect: a branch backwards is taken and one forwards is not, unless that leads
 * nowhere. It steps over calls.
 */
#pragma once

#include "emu/payload/program.h"

enum {
	MAX_ROUTE_BRANCHES = 32
};

/* As a goal, the function's end. */
#define ROUTE_TO_RETURN UINT64_C(0)

struct branch {
	uint64_t from;
	uint64_t to; /* 0 for an indirect call that the route steps over. */
	enum control_flow flow;
	uint8_t size; /* Of the instruction. */
};

/* A place in the stack, as told from the registers at the route's start. */
struct stack_place {
	enum {
		PLACE_UNKNOWN,
		PLACE_FROM_STACK_POINTER,
		PLACE_FROM_FRAME_POINTER
	} base;
	int64_t offset;
};

struct code_route {
	bool exists;
	struct decoded_instruction last; /* The one before the goal, or the function's last. */
	size_t branch_count;
	struct branch branches[MAX_ROUTE_BRANCHES]; /* The last that are taken, newest first. */

	/* Only for ROUTE_TO_RETURN. The second is unknown if the register still holds it. */
	struct stack_place return_address;
	struct stack_place callers_frame_pointer;
};

struct route_cache *route_cache_new(void);
void route_cache_free(struct route_cache *cache);

/* If the two are the same, it finds a loop. The result is valid until the next call. */
const struct code_route *route_find(struct program *program, uint64_t start, uint64_t goal);
