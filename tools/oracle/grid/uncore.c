#include "tools/oracle/grid/uncore.h"

#include <inttypes.h>
#include <string.h>

#include "tools/oracle/grid/ask.h"
#include "tools/oracle/grid/flags.h"

static bool is_free_running(const struct grid_pmu *pmu)
{
	return strstr(pmu->name, "free_running") != NULL;
}

/* An event that this kind of PMU is likely to take. */
static struct perf_event_attr base_event(const struct grid_pmu *pmu)
{
	if (is_free_running(pmu))
		return raw_event(pmu, 0x10ff);
	if (strcmp(pmu->name, "uncore_clock") == 0)
		return raw_event(pmu, 0xff);
	if (strcmp(pmu->name, "power") == 0 || pmu_name_starts_with(pmu, "cstate"))
		return raw_event(pmu, 2);
	if (pmu_name_starts_with(pmu, "uncore") || pmu_name_starts_with(pmu, "amd") ||
	    strcmp(pmu->name, "power_core") == 0)
		return raw_event(pmu, 1);
	if (pmu_name_starts_with(pmu, "ibs"))
		return with_period(raw_event(pmu, 0), 0x10000);
	return raw_event(pmu, 0);
}

/* The small numbers of RAPL, C-states and msr; fixed and free-running counters; stray bits. */
static void ask_configs(const struct grid_pmu *pmu, struct perf_event_attr event)
{
	static const uint64_t configs[] = {
		0,    1,     2,      3,      4,     5,       6,       7,       8,
		0xff, 0x1ff, 0x10ff, 0x20ff, 0x100, BIT(19), BIT(32), BIT(57), BIT(63),
	};

	for (size_t i = 0; i < LENGTH(configs); i++) {
		event.config = configs[i];
		report(pmu, try_copies(pmu, event), "config %#" PRIx64, configs[i]);
	}
}

void ask_uncore(const struct grid_pmu *pmu)
{
	const struct perf_event_attr base = base_event(pmu);
	const struct perf_event_attr cycles = generic_event(pmu, PERF_COUNT_HW_CPU_CYCLES);
	/* A cache box's lookups, for two states in its one filter register. */
	const struct perf_event_attr lookups = raw_event(pmu, 0x334);
	struct grid_pmu elsewhere = *pmu;

	report(pmu, try_copies(pmu, base), "group");
	report(pmu, fill_group(pmu, dummy_event(), base), "group led by software");
	report(pmu, try_group(pmu, EVENTS(base, cycles)), "group with cycles");
	ask_flags(pmu, "base", base);
	ask_configs(pmu, base);
	report(pmu,
	       try_group(pmu,
			 EVENTS(with_config1(lookups, BIT(18)), with_config1(lookups, BIT(19)))),
	       "group extra-reg differing filters");

	elsewhere.cpu = 1;
	report(pmu, try_alone(&elsewhere, base), "on CPU 1");
	elsewhere.pid = 0;
	elsewhere.cpu = -1;
	report(pmu, try_alone(&elsewhere, base), "per task");
}

void sweep_uncore(const struct grid_pmu *pmu)
{
	if (!pmu_name_starts_with(pmu, "uncore"))
		return;
	for (unsigned code = 0; code <= 0xff; code++) {
		/* Free-running counters all have event 0xff, and differ in their umask. */
		if (is_free_running(pmu))
			report(pmu, try_copies(pmu, raw_event(pmu, 0xff | code << 8)),
			       "sweep event=0xff umask=0x%02x", code);
		else
			report(pmu, try_copies(pmu, raw_event(pmu, code | 1 << 8)),
			       "sweep event=0x%02x umask=1", code);
	}
}
