#include "emu/payload/outcome.h"

#include <linux/perf_event.h>

enum {
	L1_CYCLES = 5,
	PIPELINE_CYCLES = 12,
	/* Hardware keeps a latency in 16 bits. */
	LONGEST_LATENCY = UINT16_MAX,
};

/* What the workload has no key for. */
static const double remote_slowdown = 1.6;
static const double peer_slowdown = 2;
static const double contended_share = 0.5;

static void list_shares(const struct operation *operation, const struct outcome_odds *odds,
			double shares[MEMORY_LEVELS])
{
	const struct workload *workload = odds->workload;
	const bool is_code = operation->kind == OPERATION_FETCH;
	const double past_l1 = is_code ? workload->l1i_miss_rate : workload->l1d_miss_rate;
	const double past_l2 = past_l1 * workload->l2_miss_rate;
	const double past_llc = past_l2 * workload->llc_miss_rate;
	const double remote = odds->has_other_nodes ? workload->remote_share : 0;

	shares[MEMORY_L1] = 1 - past_l1;
	shares[MEMORY_L2] = past_l1 - past_l2;
	shares[MEMORY_LLC] = past_l2 - past_llc;
	shares[MEMORY_LOCAL] = past_llc * (1 - remote);
	shares[MEMORY_REMOTE] = past_llc * remote;
	shares[MEMORY_PEER] = 0;
	shares[MEMORY_REMOTE_PEER] = 0;
	if (odds->contended != MEMORY_L1)
		shares[odds->contended] = contended_share / (1 - contended_share);
}

static void list_mean_latencies(const struct workload *workload, double cycles[MEMORY_LEVELS])
{
	cycles[MEMORY_L1] = L1_CYCLES;
	cycles[MEMORY_L2] = workload->l2_latency * workload->ghz;
	cycles[MEMORY_LLC] = workload->llc_latency * workload->ghz;
	cycles[MEMORY_LOCAL] = workload->memory_latency * workload->ghz;
	cycles[MEMORY_REMOTE] = cycles[MEMORY_LOCAL] * remote_slowdown;
	cycles[MEMORY_PEER] = cycles[MEMORY_LLC] * peer_slowdown;
	cycles[MEMORY_REMOTE_PEER] = cycles[MEMORY_REMOTE];
}

/*
 * Latencies have a long tail: Pareto's, with exponent 3. Its least value is two thirds of the mean,
 * a share (least / x)^3 lies above any x, and that part is the same curve, starting at x.
 */
static double least_latency(double mean)
{
	return mean * 2 / 3;
}

static double share_above(double mean, double threshold)
{
	const double ratio = MIN(least_latency(mean) / MAX(threshold, 1), 1);

	return ratio * ratio * ratio;
}

static uint32_t draw_latency(double mean, double threshold, struct dice *dice)
{
	/* The largest of three rolls is as the cube root of one. */
	double root = 0;

	for (int i = 0; i < 3; i++) {
		const double roll = dice_roll(dice);

		root = MAX(root, roll);
	}
	return (uint32_t)MIN(MAX(least_latency(mean), threshold) / root + 1, LONGEST_LATENCY);
}

/* If the workload never reaches the event's levels, it is the first of those. */
static enum memory_level draw_level(const double weights[MEMORY_LEVELS], unsigned int levels,
				    struct dice *dice)
{
	double total = 0;

	for (enum memory_level level = 0; level < MEMORY_LEVELS; level++)
		if (levels & BIT(level))
			total += weights[level];

	double left = total * dice_roll(dice);

	for (enum memory_level level = 0; level < MEMORY_LEVELS; level++) {
		if (!(levels & BIT(level)))
			continue;
		left -= weights[level];
		if (left <= 0)
			return level;
	}
	return (enum memory_level)__builtin_ctz(levels);
}

struct access_outcome outcome_draw(const struct operation *operation,
				   const struct outcome_odds *odds, struct dice *dice)
{
	const struct workload *workload = odds->workload;
	const double threshold = (double)odds->threshold;
	const bool is_code = operation->kind == OPERATION_FETCH;
	double weights[MEMORY_LEVELS];
	double latencies[MEMORY_LEVELS];
	struct access_outcome outcome = { .latency = 1 };

	if (operation->kind == OPERATION_BRANCH)
		outcome.is_mispredicted = dice_say(dice, workload->branch_miss_rate);
	if (operation->kind == OPERATION_BRANCH || operation->kind == OPERATION_OTHER)
		return outcome;
	list_shares(operation, odds, weights);
	list_mean_latencies(workload, latencies);
	for (enum memory_level level = 0; level < MEMORY_LEVELS; level++)
		weights[level] *= share_above(latencies[level], threshold);
	outcome.level = draw_level(weights, odds->levels, dice);
	outcome.latency = draw_latency(latencies[outcome.level], threshold, dice);
	outcome.misses_tlb =
		dice_say(dice, is_code ? workload->itlb_miss_rate : workload->dtlb_miss_rate);
	return outcome;
}

uint16_t outcome_cycles_to_retire(const struct access_outcome *outcome)
{
	return (uint16_t)MIN(outcome->latency + PIPELINE_CYCLES, LONGEST_LATENCY);
}

/* Older tools read the bits of LVL, and newer ones LVLNUM and REMOTE. */
static const uint64_t sources[MEMORY_LEVELS] = {
	[MEMORY_L1] = PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVLNUM, L1) | PERF_MEM_S(SNOOP, NONE),
	[MEMORY_L2] = PERF_MEM_S(LVL, L2) | PERF_MEM_S(LVLNUM, L2) | PERF_MEM_S(SNOOP, NONE),
	[MEMORY_LLC] = PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVLNUM, L3) | PERF_MEM_S(SNOOP, NONE),
	[MEMORY_PEER] = PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVLNUM, L3) | PERF_MEM_S(SNOOP, HITM),
	[MEMORY_LOCAL] =
		PERF_MEM_S(LVL, LOC_RAM) | PERF_MEM_S(LVLNUM, RAM) | PERF_MEM_S(SNOOP, NONE),
	[MEMORY_REMOTE] = PERF_MEM_S(LVL, REM_RAM1) | PERF_MEM_S(LVLNUM, RAM) |
			  PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(SNOOP, NONE),
	[MEMORY_REMOTE_PEER] = PERF_MEM_S(LVL, REM_CCE1) | PERF_MEM_S(LVLNUM, ANY_CACHE) |
			       PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(SNOOP, HITM),
};

uint64_t outcome_data_source(const struct operation *operation,
			     const struct access_outcome *outcome, enum source_detail detail)
{
	const uint64_t no_level = PERF_MEM_S(LVL, NA) | PERF_MEM_S(LVLNUM, NA);
	const uint64_t no_more = PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) | PERF_MEM_S(TLB, NA);
	uint64_t source = PERF_MEM_S(OP, LOAD);

	if (operation->kind == OPERATION_STORE)
		source = PERF_MEM_S(OP, STORE);
	if (detail == SOURCE_UNTOLD)
		return source | no_level | no_more;
	if (detail == SOURCE_L1_ONLY) {
		source |=
			outcome->level == MEMORY_L1 ? PERF_MEM_S(LVL, HIT) : PERF_MEM_S(LVL, MISS);
		return source | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVLNUM, NA) | no_more;
	}
	source |= sources[outcome->level] | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(BLK, NA) |
		  PERF_MEM_S(TLB, L2);
	source |= outcome->misses_tlb ? PERF_MEM_S(TLB, MISS)
				      : PERF_MEM_S(TLB, HIT) | PERF_MEM_S(TLB, L1);
	if (operation->is_locked)
		source |= PERF_MEM_S(LOCK, LOCKED);
	return source;
}
