#include "tools/oracle/grid/core_groups.h"

#include <inttypes.h>

#include "tools/oracle/grid/ask.h"

enum {
	SLOTS = 0x400,
	AMD_FLOPS = 0xff03, /* It takes a pair of counters on Zen. */
	MORE_THAN_FIT = 10, /* Of general counters, on all but the newest cores. */
};

/* No model has a fixed counter for this event. */
static struct perf_event_attr general_event(const struct grid_pmu *pmu)
{
	return generic_event(pmu, PERF_COUNT_HW_BRANCH_MISSES);
}

static void repeat(struct perf_event_attr *events, size_t count, struct perf_event_attr event)
{
	for (size_t i = 0; i < count; i++)
		events[i] = event;
}

/* Events that share an extra register must agree on its value, which is config1. */
static void ask_extra_register(const struct grid_pmu *pmu, uint64_t config)
{
	const struct perf_event_attr first = with_config1(raw_event(pmu, config), 1);
	const struct perf_event_attr second = with_config1(first, 2);
	const struct perf_event_attr third = with_config1(first, 4);

	report(pmu, try_group(pmu, EVENTS(first, first, first)),
	       "group extra-reg %#" PRIx64 " same x3", config);
	report(pmu, try_group(pmu, EVENTS(first, second)),
	       "group extra-reg %#" PRIx64 " differing x2", config);
	report(pmu, try_group(pmu, EVENTS(first, second, third)),
	       "group extra-reg %#" PRIx64 " differing x3", config);
	report(pmu, try_pinned(pmu, EVENTS(first, second, third)),
	       "pinned extra-reg %#" PRIx64 " differing x3", config);
}

static void ask_extra_registers(const struct grid_pmu *pmu)
{
	static const uint64_t configs[] = { 0x1b7, 0x12a, 0x1cd, 0x1c6 };
	const struct perf_event_attr loads =
		cache_event(pmu, PERF_COUNT_HW_CACHE_LL, PERF_COUNT_HW_CACHE_OP_READ,
			    PERF_COUNT_HW_CACHE_RESULT_ACCESS);
	const struct perf_event_attr misses =
		cache_event(pmu, PERF_COUNT_HW_CACHE_LL, PERF_COUNT_HW_CACHE_OP_READ,
			    PERF_COUNT_HW_CACHE_RESULT_MISS);
	const struct perf_event_attr stores =
		cache_event(pmu, PERF_COUNT_HW_CACHE_LL, PERF_COUNT_HW_CACHE_OP_WRITE,
			    PERF_COUNT_HW_CACHE_RESULT_ACCESS);

	for (size_t i = 0; i < LENGTH(configs); i++)
		ask_extra_register(pmu, configs[i]);
	report(pmu, try_group(pmu, EVENTS(loads, misses)), "group extra-reg LLC loads,load-misses");
	report(pmu, try_group(pmu, EVENTS(loads, misses, stores)),
	       "group extra-reg LLC loads,load-misses,stores");
}

static void ask_group_sizes(const struct grid_pmu *pmu)
{
	const struct perf_event_attr general = general_event(pmu);
	const struct perf_event_attr flops = raw_event(pmu, AMD_FLOPS);
	struct perf_event_attr events[3 + MORE_THAN_FIT];

	events[0] = generic_event(pmu, PERF_COUNT_HW_CPU_CYCLES);
	events[1] = generic_event(pmu, PERF_COUNT_HW_INSTRUCTIONS);
	events[2] = generic_event(pmu, PERF_COUNT_HW_REF_CPU_CYCLES);
	repeat(events + 3, MORE_THAN_FIT, general);
	for (size_t count = 0; count < MORE_THAN_FIT; count++) {
		report(pmu, try_group(pmu, events, 3 + count), "group fixed3+%zu", count);
		report(pmu, try_group(pmu, events + 3, count + 1), "group general %zu", count + 1);
	}
	for (unsigned id = 0; id <= PERF_COUNT_HW_BRANCH_MISSES; id++)
		events[id] = generic_event(pmu, id);
	report(pmu, try_group(pmu, events, PERF_COUNT_HW_BRANCH_MISSES + 1), "group perf-stat");
	report(pmu, fill_group(pmu, dummy_event(), general), "group led by software");
	report(pmu, fill_group(pmu, events[0], flops), "group cycles then pair");
	report(pmu, fill_group(pmu, flops, general), "group pair then general");
}

static void ask_pinned(const struct grid_pmu *pmu)
{
	const struct perf_event_attr general = general_event(pmu);
	const struct perf_event_attr ref_cycles = generic_event(pmu, PERF_COUNT_HW_REF_CPU_CYCLES);
	struct perf_event_attr exclusive = general;
	struct perf_event_attr events[MORE_THAN_FIT];

	exclusive.exclusive = 1;
	repeat(events, LENGTH(events), general);
	report(pmu, try_pinned(pmu, events, LENGTH(events)), "pinned general x10");
	repeat(events, LENGTH(events), generic_event(pmu, PERF_COUNT_HW_CPU_CYCLES));
	report(pmu, try_pinned(pmu, events, LENGTH(events)), "pinned cycles x10");
	report(pmu, try_pinned(pmu, EVENTS(ref_cycles, ref_cycles)), "pinned ref-cycles x2");
	report(pmu, try_pinned(pmu, EVENTS(exclusive, general)), "pinned exclusive first");
	report(pmu, try_pinned(pmu, EVENTS(general, exclusive)), "pinned exclusive second");
}

static void ask_topdown_metric(const struct grid_pmu *pmu, unsigned config)
{
	const struct perf_event_attr cycles = generic_event(pmu, PERF_COUNT_HW_CPU_CYCLES);
	const struct perf_event_attr slots = raw_event(pmu, SLOTS);
	const struct perf_event_attr metric = raw_event(pmu, config);
	struct perf_event_attr user_only = metric;

	user_only.exclude_kernel = 1;
	report(pmu, try_alone(pmu, metric), "topdown %#x alone", config);
	report(pmu, try_group(pmu, EVENTS(slots, metric)), "group topdown slots,%#x", config);
	report(pmu, try_group(pmu, EVENTS(slots, metric, metric)), "group topdown slots,%#x twice",
	       config);
	report(pmu, try_group(pmu, EVENTS(cycles, slots, metric)), "group topdown cycles,slots,%#x",
	       config);
	report(pmu, try_group(pmu, EVENTS(sampling(slots, 0), metric)),
	       "group topdown sampling slots,%#x", config);
	report(pmu, try_group(pmu, EVENTS(slots, sampling(metric, 0))),
	       "group topdown slots,sampling %#x", config);
	report(pmu, try_group(pmu, EVENTS(slots, raw_event(pmu, config | BIT(24)))),
	       "group topdown slots,%#x cmask", config);
	report(pmu, try_group(pmu, EVENTS(slots, with_config1(metric, 1))),
	       "group topdown slots,%#x config1", config);
	report(pmu, try_group(pmu, EVENTS(slots, user_only)),
	       "group topdown slots,%#x exclude_kernel", config);
}

static void ask_topdown(const struct grid_pmu *pmu)
{
	/* Metrics of levels 1 and 2, and the code after the last metric. */
	static const unsigned metrics[] = { 0x8000, 0x8100, 0x8300, 0x8400, 0x8700, 0x8800 };
	const struct perf_event_attr slots = raw_event(pmu, SLOTS);
	struct perf_event_attr events[MAX_EVENTS];
	size_t count = 0;

	for (size_t i = 0; i < LENGTH(metrics); i++)
		ask_topdown_metric(pmu, metrics[i]);
	report(pmu, try_group(pmu, EVENTS(slots, slots)), "group topdown slots,slots");

	events[count++] = slots;
	for (unsigned config = 0x8000; config <= 0x8700; config += 0x100)
		events[count++] = raw_event(pmu, config);
	events[count++] = generic_event(pmu, PERF_COUNT_HW_CPU_CYCLES);
	events[count++] = generic_event(pmu, PERF_COUNT_HW_INSTRUCTIONS);
	events[count++] = generic_event(pmu, PERF_COUNT_HW_REF_CPU_CYCLES);
	events[count++] = general_event(pmu);
	events[count++] = general_event(pmu);
	report(pmu, try_group(pmu, events, count), "group topdown all");
}

void ask_core_groups(const struct grid_pmu *pmu)
{
	ask_extra_registers(pmu);
	ask_group_sizes(pmu);
	ask_pinned(pmu);
	ask_topdown(pmu);
}
