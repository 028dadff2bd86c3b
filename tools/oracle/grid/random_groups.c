#include "tools/oracle/grid/random_groups.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/oracle/grid/ask.h"

enum {
	GROUPS = 200,
	LARGEST_GROUP = 14,
	SLOTS = 0x400,
};

/* POSIX fixes the sequence of nrand48(), so every C library draws the same groups. */
static unsigned draw(unsigned short seed[3], size_t choices)
{
	return (unsigned)((size_t)nrand48(seed) / 256 % choices);
}

static struct perf_event_attr draw_raw_event(const struct grid_pmu *pmu, unsigned short seed[3])
{
	/* Events with a fixed counter, with a few counters, with a pair, and with any. */
	static const uint64_t configs[] = {
		0x3c,   0xc0,  0x1c0, 0x100, 0x200, 0x300,  0x400,  0x500,  0x148,
		0x151,  0x1a3, 0x4a3, 0x8a3, 0x4a4, 0x10a3, 0x14a3, 0x2cd,  0x81d0,
		0x82d0, 0x1d1, 0x1d3, 0x1c2, 0xc4,  0xc5,   0xff03, 0x412e, 0x76,
	};

	return raw_event(pmu, configs[draw(seed, LENGTH(configs))]);
}

static struct perf_event_attr draw_extra_register_event(const struct grid_pmu *pmu,
							unsigned short seed[3])
{
	static const uint64_t configs[] = { 0x1b7, 0x2b7, 0x1bb, 0x12a, 0x12b,
					    0x1cd, 0x5d0, 0x1c6, 0x3c6 };
	const uint64_t config = configs[draw(seed, LENGTH(configs))];

	return with_config1(raw_event(pmu, config), BIT(draw(seed, 3)));
}

static struct perf_event_attr draw_counting_event(const struct grid_pmu *pmu,
						  unsigned short seed[3])
{
	const unsigned percent = draw(seed, 100);

	if (percent < 35)
		return generic_event(pmu, draw(seed, PERF_COUNT_HW_MAX));
	if (percent < 70)
		return draw_raw_event(pmu, seed);
	if (percent < 82)
		return draw_extra_register_event(pmu, seed);
	if (percent < 85)
		return dummy_event();

	const unsigned cache = draw(seed, PERF_COUNT_HW_CACHE_MAX);
	const unsigned operation = draw(seed, PERF_COUNT_HW_CACHE_OP_MAX);
	const unsigned result = draw(seed, PERF_COUNT_HW_CACHE_RESULT_MAX);

	return cache_event(pmu, cache, operation, result);
}

static struct perf_event_attr draw_event(const struct grid_pmu *pmu, unsigned short seed[3])
{
	const struct perf_event_attr event = draw_counting_event(pmu, seed);

	if (draw(seed, 5) == 0)
		return sampling(event, draw(seed, 4));
	return event;
}

static void print_event(const struct grid_pmu *pmu, const struct perf_event_attr *event)
{
	const uint64_t config = event->config & ~pmu->extended_type;

	if (event->type == PERF_TYPE_SOFTWARE)
		printf(" dummy");
	else if (event->type == PERF_TYPE_HARDWARE)
		printf(" generic=%" PRIu64, config);
	else if (event->type == PERF_TYPE_HW_CACHE)
		printf(" cache=%#" PRIx64, config);
	else
		printf(" raw=%#" PRIx64, config);
	if (event->config1 != 0)
		printf(",config1=%#llx", event->config1);
	if (event->sample_period != 0)
		printf(",precise=%u", (unsigned)event->precise_ip);
}

/*
 * An event that is refused alone would end most groups early, so it is left out. Whether it is
 * drawn does not depend on that, so one wrong answer does not change the later groups.
 */
static size_t draw_group(const struct grid_pmu *pmu, unsigned short seed[3],
			 struct perf_event_attr events[LARGEST_GROUP])
{
	const size_t size = 2 + draw(seed, LARGEST_GROUP - 1);
	const bool is_topdown = draw(seed, 5) == 0;
	size_t count = 0;

	for (size_t i = 0; i < size; i++) {
		events[count] = draw_event(pmu, seed);
		if (is_topdown && i == 0)
			events[count] = raw_event(pmu, SLOTS);
		if (is_topdown && i > 0 && draw(seed, 3) == 0) {
			/* A metric never opens alone, so it stays in any case. */
			events[count++] = raw_event(pmu, 0x8000 + 0x100 * draw(seed, 8));
			continue;
		}
		if (opens_alone(pmu, events[count]))
			count++;
	}
	return count;
}

void ask_random_groups(const struct grid_pmu *pmu)
{
	unsigned short seed[3] = { 1, 2, 3 };

	for (unsigned number = 0; number < GROUPS; number++) {
		struct perf_event_attr events[LARGEST_GROUP];
		const size_t count = draw_group(pmu, seed, events);

		/* A comment belongs to the next question. It is shown, but not recorded. */
		putchar('#');
		for (size_t i = 0; i < count; i++)
			print_event(pmu, &events[i]);
		putchar('\n');
		report(pmu, try_group(pmu, events, count), "random %u", number);
	}
}
