/* How an operation fared in the machine's caches. It is drawn from the workload's rates. */
#pragma once

#include "emu/machine/payload_rule.h"
#include "emu/machine/workload.h"
#include "emu/payload/operation.h"
#include "emu/payload/random.h"

struct access_outcome {
	enum memory_level level;
	uint32_t latency; /* In cycles. */
	bool misses_tlb;
	bool is_mispredicted;
};

struct outcome_odds {
	const struct workload *workload;
	unsigned int levels; /* The only ones that the event samples, as bits. */
	uint64_t threshold;  /* The event samples only latencies above this. */
	bool has_other_nodes;
	/* MEMORY_PEER or MEMORY_REMOTE_PEER if another thread writes the line; else MEMORY_L1. */
	enum memory_level contended;
};

struct access_outcome outcome_draw(const struct operation *operation,
				   const struct outcome_odds *odds, struct dice *dice);
/* The whole time of the instruction, of which the latency is a part. */
uint16_t outcome_cycles_to_retire(const struct access_outcome *outcome);
/* PERF_SAMPLE_DATA_SRC for a load or a store, with as much as the PMU tells. */
uint64_t outcome_data_source(const struct operation *operation,
			     const struct access_outcome *outcome, enum source_detail detail);
