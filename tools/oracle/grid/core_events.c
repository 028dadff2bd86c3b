#include "tools/oracle/grid/core_events.h"

#include <inttypes.h>
#include <stdio.h>

#include "tools/oracle/grid/ask.h"
#include "tools/oracle/grid/flags.h"

/* Bits of Intel's event select register. */
#define ANY_THREAD BIT(21)
#define IN_TX BIT(32)
#define IN_TX_CHECKPOINTED BIT(33)

/* The loops go one past the last valid number of each kind. */
static void ask_generic_events(const struct grid_pmu *pmu)
{
	for (unsigned id = 0; id <= PERF_COUNT_HW_MAX; id++) {
		const struct perf_event_attr event = generic_event(pmu, id);

		report(pmu, try_copies(pmu, event), "generic %u", id);
		for (unsigned precise = 0; precise <= 3; precise++)
			report(pmu, try_copies(pmu, sampling(event, precise)),
			       "generic %u sampling precise=%u", id, precise);
		report(pmu, try_alone(pmu, with_precise(event, 1)), "generic %u counting precise=1",
		       id);
	}
}

static void ask_cache_event(const struct grid_pmu *pmu, unsigned cache, unsigned operation,
			    unsigned result)
{
	const struct perf_event_attr event = cache_event(pmu, cache, operation, result);

	report(pmu, try_copies(pmu, event), "cache %u,%u,%u", cache, operation, result);
	if (cache < PERF_COUNT_HW_CACHE_MAX && operation < PERF_COUNT_HW_CACHE_OP_MAX &&
	    result < PERF_COUNT_HW_CACHE_RESULT_MAX)
		report(pmu, try_alone(pmu, sampling(event, 1)), "cache %u,%u,%u precise=1", cache,
		       operation, result);
}

static void ask_cache_events(const struct grid_pmu *pmu)
{
	for (unsigned cache = 0; cache <= PERF_COUNT_HW_CACHE_MAX; cache++) {
		for (unsigned operation = 0; operation <= PERF_COUNT_HW_CACHE_OP_MAX; operation++) {
			for (unsigned result = 0; result <= PERF_COUNT_HW_CACHE_RESULT_MAX;
			     result++)
				ask_cache_event(pmu, cache, operation, result);
		}
	}
}

/* Events that some driver treats specially: fixed counters, constraints, PEBS and its aliases. */
static void ask_raw_events(const struct grid_pmu *pmu)
{
	static const uint64_t configs[] = {
		0,      0x3c,   0x13c,  0x76,       0xc0,       0x1c0,      0xc1,  0x1c2,
		0x2c2,  0xc4,   0xc5,   0x100,      0x200,      0x300,      0x400, 0x500,
		0x3,    0xff03, 0x148,  0x151,      0x1a3,      0x4a3,      0x8a3, 0x10a3,
		0x14a3, 0x4a4,  0x1b7,  0x1bb,      0x12a,      0x1c6,      0x1cd, 0x2cd,
		0x100b, 0x5d0,  0x6d0,  0x11d0,     0x81d0,     0x82d0,     0x1d1, 0x1d3,
		0x412e, 0x1b00, 0x8203, 0x108000c0, 0x108001c0, 0x108001c2,
	};

	for (size_t i = 0; i < LENGTH(configs); i++) {
		for (unsigned precise = 0; precise <= 3; precise++)
			report(pmu, try_copies(pmu, sampling(raw_event(pmu, configs[i]), precise)),
			       "raw %#" PRIx64 " precise=%u", configs[i], precise);
	}
}

/* The bits above the umask, on events that have a fixed counter and on one that has none. */
static void ask_config_bits(const struct grid_pmu *pmu)
{
	static const uint64_t configs[] = { 0xc0, 0x300, 0xc5 };
	static const unsigned bits[] = { 16, 17, 18, 19, 20, 21, 22, 23, 24,
					 32, 33, 34, 35, 36, 40, 41, 63 };

	for (size_t i = 0; i < LENGTH(configs); i++) {
		for (size_t j = 0; j < LENGTH(bits); j++) {
			const struct perf_event_attr event =
				raw_event(pmu, configs[i] | BIT(bits[j]));

			report(pmu, try_copies(pmu, event), "bit %#" PRIx64 "+%u", configs[i],
			       bits[j]);
			report(pmu, try_copies(pmu, sampling(event, 1)),
			       "bit %#" PRIx64 "+%u precise=1", configs[i], bits[j]);
		}
	}
}

static void ask_transactions(const struct grid_pmu *pmu)
{
	static const uint64_t periods[] = { 1000, 0x7ffffffe, 0x7fffffff };
	const struct perf_event_attr checkpointed =
		raw_event(pmu, 0xc0 | IN_TX | IN_TX_CHECKPOINTED);

	report(pmu, try_alone(pmu, raw_event(pmu, 0xc0 | IN_TX | ANY_THREAD)), "tsx in_tx any");
	for (size_t i = 0; i < LENGTH(periods); i++)
		report(pmu, try_alone(pmu, with_period(checkpointed, periods[i])),
		       "tsx in_tx_cp period=%#" PRIx64, periods[i]);
}

/* The periods lie on both sides of each limit that a driver has. */
static void ask_periods_of(const struct grid_pmu *pmu, uint64_t config)
{
	static const uint64_t periods[] = { 1, 2, 31, 32, 127, 128, BIT(31), BIT(48), BIT(63) };
	static const unsigned levels[] = { 0, 1, 3 };

	for (size_t i = 0; i < LENGTH(periods); i++) {
		const struct perf_event_attr event =
			with_period(raw_event(pmu, config), periods[i]);

		for (size_t j = 0; j < LENGTH(levels); j++)
			report(pmu, try_alone(pmu, with_precise(event, levels[j])),
			       "period %#" PRIx64 " period=%#" PRIx64 " precise=%u", config,
			       periods[i], levels[j]);
	}
}

static void ask_periods(const struct grid_pmu *pmu)
{
	static const uint64_t instructions_and_branches[] = { 0xc0, 0x1c0, 0xc4, 0xc2 };
	uint64_t cycles = 0x3c;

	if (pmu_file_number("ibs_op", "type") >= 0)
		cycles = 0x76; /* AMD's code. */
	ask_periods_of(pmu, cycles);
	for (size_t i = 0; i < LENGTH(instructions_and_branches); i++)
		ask_periods_of(pmu, instructions_and_branches[i]);
}

/* For each event that has an extra register on some model: the mask of the bits that it takes. */
static void ask_config1_bits(const struct grid_pmu *pmu)
{
	static const uint64_t configs[] = { 0x1b7,  0x2b7, 0x1bb, 0x12a, 0x12b,  0x1cd,
					    0x100b, 0x5d0, 0x1c6, 0x3c6, 0x40ad, 0x4c2 };

	for (size_t i = 0; i < LENGTH(configs); i++) {
		struct grid_answer answer;
		uint64_t accepted = 0;

		for (unsigned bit = 0; bit < 64; bit++) {
			if (opens_alone(pmu, with_config1(raw_event(pmu, configs[i]), BIT(bit))))
				accepted |= BIT(bit);
		}
		snprintf(answer.text, sizeof(answer.text), "%#" PRIx64, accepted);
		report(pmu, answer, "config1-bits %#" PRIx64, configs[i]);
	}
}

void ask_core_events(const struct grid_pmu *pmu)
{
	const struct perf_event_attr cycles = generic_event(pmu, PERF_COUNT_HW_CPU_CYCLES);

	ask_generic_events(pmu);
	ask_cache_events(pmu);
	ask_flags(pmu, "cycles", cycles);
	ask_flags(pmu, "cycles:p", sampling(cycles, 1));
	ask_flags(pmu, "raw", raw_event(pmu, 0xc5));
	ask_raw_events(pmu);
	ask_config_bits(pmu);
	ask_transactions(pmu);
	ask_periods(pmu);
	ask_config1_bits(pmu);
}

static void sweep_event(const struct grid_pmu *pmu, unsigned code, unsigned umask)
{
	static const unsigned levels[] = { 0, 1, 3 };
	const struct perf_event_attr event = raw_event(pmu, code | umask << 8);

	for (size_t i = 0; i < LENGTH(levels); i++)
		report(pmu, try_copies(pmu, sampling(event, levels[i])),
		       "sweep event=0x%02x umask=%u precise=%u", code, umask, levels[i]);
}

void sweep_core_events(const struct grid_pmu *pmu)
{
	static const unsigned umasks[] = { 0, 1, 2, 4, 8 };

	for (unsigned code = 0; code <= 0xff; code++) {
		for (size_t i = 0; i < LENGTH(umasks); i++)
			sweep_event(pmu, code, umasks[i]);
	}
}
