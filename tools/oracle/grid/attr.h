/* Short ways to write the events that the grids open. Each gives a new attr. */
#pragma once

#include <linux/perf_event.h>

#include "tools/oracle/grid/sysfs.h"

/* An ordinary sampling period, above every driver's minimum. */
#define USUAL_PERIOD 1000003

#define BIT(n) (UINT64_C(1) << (n))

static inline struct perf_event_attr raw_event(const struct grid_pmu *pmu, uint64_t config)
{
	return (struct perf_event_attr){ .type = pmu->type, .config = config };
}

static inline struct perf_event_attr generic_event(const struct grid_pmu *pmu, uint64_t id)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_HARDWARE,
					 .config = pmu->extended_type | id };
}

static inline struct perf_event_attr cache_event(const struct grid_pmu *pmu, uint64_t cache,
						 uint64_t operation, uint64_t result)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_HW_CACHE,
		.config = pmu->extended_type | cache | operation << 8 | result << 16,
	};
}

static inline struct perf_event_attr dummy_event(void)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_DUMMY };
}

static inline struct perf_event_attr with_config1(struct perf_event_attr attr, uint64_t config1)
{
	attr.config1 = config1;
	return attr;
}

static inline struct perf_event_attr with_period(struct perf_event_attr attr, uint64_t period)
{
	attr.sample_period = period;
	return attr;
}

static inline struct perf_event_attr with_precise(struct perf_event_attr attr, unsigned precise)
{
	attr.precise_ip = precise & 3;
	return attr;
}

static inline struct perf_event_attr sampling(struct perf_event_attr attr, unsigned precise)
{
	return with_precise(with_period(attr, USUAL_PERIOD), precise);
}
