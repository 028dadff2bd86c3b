/* The registers of AMD's instruction-based sampling, as PERF_SAMPLE_RAW holds them. */
#pragma once

#include "emu/payload/outcome.h"

enum {
	/* The size and the capabilities share the first word. */
	MAX_IBS_WORDS = 10
};

struct ibs_sample {
	uint32_t capabilities; /* CPUID 0x8000001b's EAX. */
	uint64_t config;
	uint64_t period;
	uint64_t physical_address;
	const struct operation *operation;
	const struct access_outcome *outcome;
};

/* Gives the number of words. */
size_t ibs_write_raw(const struct ibs_sample *sample, uint64_t words[MAX_IBS_WORDS]);
