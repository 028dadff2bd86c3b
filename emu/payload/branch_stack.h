/*
 * A history of taken branches that could have led to a sample. Its calls are those on the real
 * stack. The way through each function is a guess, made from the function's real instructions.
 */
#pragma once

#include <linux/perf_event.h>

#include "emu/machine/workload.h"
#include "emu/payload/random.h"
#include "emu/payload/snapshot.h"

struct branch_request {
	uint64_t filter; /* branch_sample_type, with its privilege levels. */
	size_t depth;    /* Up to MAX_BRANCH_DEPTH. */
	bool has_cycles;
};

/* Writes the entries, newest first, and gives their number. */
size_t branch_stack_make(const struct branch_request *request, const struct task_snapshot *snapshot,
			 const struct workload *workload, struct dice *dice,
			 struct perf_branch_entry *ret);
