/*
 * The calls that led to a sample. People record LBR call stacks for code that has no frame
 * pointers, so where the code can be decoded, its own way to each function's end tells where the
 * return address lies. Elsewhere, and beyond the copy of the stack, the host's call chain is used.
 */
#pragma once

#include "emu/payload/route.h"
#include "emu/payload/snapshot.h"

struct call_stack {
	const struct task_snapshot *snapshot;
	uint64_t address; /* Where the present function is: the sample, or else a call. */

	/* These belong to call_stack.c. */
	uint64_t resumes_at;
	uint64_t stack_pointer; /* 0 once the host's chain has taken over. */
	uint64_t frame_pointer;
	size_t chain_position;
};

/* For the user's part of a snapshot that has registers. */
struct call_stack call_stack_start(const struct task_snapshot *snapshot);
/*
 * Moves to the caller, and says whether there is one. @ret is its call, whose target is 0 if it is
 * not known.
 */
bool call_stack_step(struct call_stack *stack, struct branch *ret);
