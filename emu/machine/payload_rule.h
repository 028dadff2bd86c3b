/* What follows the colon of a "payload" rule: what the hardware adds to an event's samples. */
#pragma once

#include "emu/machine/operand.h"

enum sampled_operations {
	SAMPLES_NOTHING,
	SAMPLES_LOADS,
	SAMPLES_STORES,
	SAMPLES_OPERATIONS, /* Of any kind. */
	SAMPLES_FETCHES,
};

/* Where an access finds its data. A peer is another core that has changed the line. */
enum memory_level {
	MEMORY_L1,
	MEMORY_L2,
	MEMORY_LLC,
	MEMORY_PEER,
	MEMORY_LOCAL,
	MEMORY_REMOTE,
	MEMORY_REMOTE_PEER,
	MEMORY_LEVELS
};

enum source_detail {
	SOURCE_UNTOLD,
	SOURCE_L1_ONLY, /* Whether it hit the L1. */
	SOURCE_WHOLE,
};

struct payload_rule {
	enum sampled_operations operations;
	enum source_detail source;
	bool has_weight;
	bool has_instruction_weight;
	unsigned int levels;       /* As bits. Never 0. */
	struct operand threshold;  /* Of the latency. */
	uint32_t ibs_capabilities; /* 0 unless its raw data are the registers of IBS. */
};
