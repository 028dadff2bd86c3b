/* The layouts are those of AMD's Processor Programming Reference, MSRs C001_1030 to C001_103D. */
#include "emu/payload/ibs.h"

#include <string.h>

enum {
	HAS_BRANCH_TARGET = 1 << 5,
	HAS_EXTENDED_FETCH_CONTROL = 1 << 9,
	HAS_OP_DATA4 = 1 << 10,
	HAS_ZEN4_EXTENSIONS = 1 << 11,

	CYCLES_AFTER_COMPLETION = 3,
	TLB_REFILL_CYCLES = 30,
};

/* The lowest bit of each field. */
enum fetch_control_field {
	FETCH_LATENCY = 32,
	FETCH_ENABLED = 48,
	FETCH_VALID = 49,
	FETCH_COMPLETE = 50,
	FETCH_L1_MISS = 51,
	FETCH_PHYSICAL_VALID = 52,
	FETCH_L1_TLB_MISS = 55,
	FETCH_L2_TLB_MISS = 56,
	FETCH_L2_MISS = 58,
	FETCH_OP_CACHE_MISS = 60,
	FETCH_L3_MISS = 61,
};

enum op_field {
	CONTROL_ENABLED = 17,
	CONTROL_VALID = 18,

	DATA_TAG_TO_RETIRE = 16,
	DATA_BRANCH_TAKEN = 35,
	DATA_BRANCH_MISPREDICTED = 36,
	DATA_BRANCH_RETIRED = 37,

	DATA2_REMOTE_NODE = 4,
	DATA2_LINE_WAS_CLEAN = 5,

	DATA3_LOAD = 0,
	DATA3_STORE = 1,
	DATA3_L1_TLB_MISS = 2,
	DATA3_L2_TLB_MISS = 3,
	DATA3_L1_MISS = 7,
	DATA3_LOCKED = 15,
	DATA3_LINEAR_VALID = 17,
	DATA3_PHYSICAL_VALID = 18,
	DATA3_L2_MISS = 20,
	DATA3_WIDTH = 22,
	DATA3_MISS_LATENCY = 32,
	DATA3_TLB_REFILL_LATENCY = 48,
};

static uint64_t field(unsigned int lowest_bit, uint64_t value)
{
	return value << lowest_bit;
}

/* The hardware counts in sixteens. */
static uint64_t low_period_bits(const struct ibs_sample *sample)
{
	return MIN(sample->period >> 4, UINT16_MAX);
}

static uint64_t *put_fetch(const struct ibs_sample *sample, uint64_t *word)
{
	const struct access_outcome *outcome = sample->outcome;
	uint64_t control = sample->config | low_period_bits(sample) |
			   field(FETCH_LATENCY, outcome->latency) | BIT(FETCH_ENABLED) |
			   BIT(FETCH_VALID) | BIT(FETCH_COMPLETE) | BIT(FETCH_PHYSICAL_VALID) |
			   field(FETCH_L1_MISS, outcome->level > MEMORY_L1) |
			   field(FETCH_L2_MISS, outcome->level > MEMORY_L2);

	if (outcome->misses_tlb)
		control |= BIT(FETCH_L1_TLB_MISS) | BIT(FETCH_L2_TLB_MISS);
	if (sample->capabilities & HAS_ZEN4_EXTENSIONS)
		control |= field(FETCH_OP_CACHE_MISS, outcome->level > MEMORY_L1) |
			   field(FETCH_L3_MISS, outcome->level >= MEMORY_LOCAL);
	*word++ = control;
	*word++ = sample->operation->address;
	*word++ = sample->physical_address;
	if (sample->capabilities & HAS_EXTENDED_FETCH_CONTROL)
		*word++ = outcome->misses_tlb ? TLB_REFILL_CYCLES : 0;
	return word;
}

static uint64_t op_control(const struct ibs_sample *sample)
{
	const uint64_t period = MIN(sample->period, BIT(27) - 1);

	return sample->config | (period >> 4 & UINT16_MAX) | (period >> 20 << 20) |
	       BIT(CONTROL_ENABLED) | BIT(CONTROL_VALID);
}

static uint64_t op_data(const struct ibs_sample *sample)
{
	uint64_t data = CYCLES_AFTER_COMPLETION |
			field(DATA_TAG_TO_RETIRE, outcome_cycles_to_retire(sample->outcome));

	if (sample->operation->kind == OPERATION_BRANCH)
		data |= BIT(DATA_BRANCH_RETIRED) | BIT(DATA_BRANCH_TAKEN) |
			field(DATA_BRANCH_MISPREDICTED, sample->outcome->is_mispredicted);
	return data;
}

/* Where a load that missed the L2 found its data. */
static uint64_t op_data2(const struct ibs_sample *sample)
{
	const bool is_zen4 = sample->capabilities & HAS_ZEN4_EXTENSIONS;
	const uint64_t local_cache = is_zen4 ? 1 : 2;
	const uint64_t memory = 3;
	const uint64_t far_cache = is_zen4 ? 5 : 4;

	if (sample->operation->kind != OPERATION_LOAD)
		return 0;
	switch (sample->outcome->level) {
	case MEMORY_LLC:
		return local_cache | BIT(DATA2_LINE_WAS_CLEAN);
	case MEMORY_PEER:
		return local_cache;
	case MEMORY_LOCAL:
		return memory;
	case MEMORY_REMOTE:
		return memory | BIT(DATA2_REMOTE_NODE);
	case MEMORY_REMOTE_PEER:
		return far_cache | BIT(DATA2_REMOTE_NODE);
	default:
		return 0;
	}
}

static uint64_t op_data3(const struct ibs_sample *sample)
{
	const struct operation *operation = sample->operation;
	const struct access_outcome *outcome = sample->outcome;
	const bool loads = operation->kind == OPERATION_LOAD;
	/* A width of 1 stands for one byte, and each further step doubles it. */
	const uint64_t width = (uint64_t)(32 - __builtin_clz(operation->size));
	uint64_t data = BIT(loads ? DATA3_LOAD : DATA3_STORE) | BIT(DATA3_LINEAR_VALID) |
			BIT(DATA3_PHYSICAL_VALID) | field(DATA3_LOCKED, operation->is_locked) |
			field(DATA3_L1_MISS, outcome->level > MEMORY_L1) |
			field(DATA3_L2_MISS, outcome->level > MEMORY_L2) |
			field(DATA3_WIDTH, width);

	if (loads && outcome->level > MEMORY_L1)
		data |= field(DATA3_MISS_LATENCY, outcome->latency);
	if (outcome->misses_tlb)
		data |= BIT(DATA3_L1_TLB_MISS) | BIT(DATA3_L2_TLB_MISS) |
			field(DATA3_TLB_REFILL_LATENCY, TLB_REFILL_CYCLES);
	return data;
}

static uint64_t *put_op(const struct ibs_sample *sample, uint64_t *word)
{
	const struct operation *operation = sample->operation;
	const bool has_data =
		operation->kind == OPERATION_LOAD || operation->kind == OPERATION_STORE;

	*word++ = op_control(sample);
	*word++ = operation->ip;
	*word++ = op_data(sample);
	*word++ = op_data2(sample);
	*word++ = has_data ? op_data3(sample) : 0;
	*word++ = has_data ? operation->address : 0;
	*word++ = sample->physical_address;
	if (sample->capabilities & HAS_BRANCH_TARGET)
		*word++ = operation->kind == OPERATION_BRANCH ? operation->address : 0;
	if (sample->capabilities & HAS_OP_DATA4)
		*word++ = 0;
	return word;
}

size_t ibs_write_raw(const struct ibs_sample *sample, uint64_t words[MAX_IBS_WORDS])
{
	const bool is_fetch = sample->operation->kind == OPERATION_FETCH;
	const uint64_t *end = is_fetch ? put_fetch(sample, words + 1) : put_op(sample, words + 1);
	const size_t count = (size_t)(end - words);
	/* The size does not count itself. */
	const uint32_t head[] = { (uint32_t)(count * sizeof(*words) - sizeof(uint32_t)),
				  sample->capabilities };

	memcpy(words, head, sizeof(head));
	return count;
}
