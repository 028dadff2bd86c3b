#include "tools/oracle/grid/flags.h"

#include <string.h>

#include "tools/oracle/grid/ask.h"

/* A change replaces those members of the base that are not zero in its attr. */
static const struct {
	const char *name;
	struct perf_event_attr attr;
} changes[] = {
	{ .name = "exclude_user", .attr.exclude_user = 1 },
	{ .name = "exclude_kernel", .attr.exclude_kernel = 1 },
	{ .name = "exclude_user&kernel", .attr.exclude_user = 1, .attr.exclude_kernel = 1 },
	{ .name = "exclude_hv", .attr.exclude_hv = 1 },
	{ .name = "exclude_idle", .attr.exclude_idle = 1 },
	{ .name = "exclude_host", .attr.exclude_host = 1 },
	{ .name = "exclude_guest", .attr.exclude_guest = 1 },
	{ .name = "exclude_host&guest", .attr.exclude_host = 1, .attr.exclude_guest = 1 },
	{ .name = "pinned", .attr.pinned = 1 },
	{ .name = "exclusive", .attr.exclusive = 1 },
	{ .name = "inherit", .attr.inherit = 1 },
	{ .name = "aux_output", .attr.aux_output = 1 },
	{ .name = "precise=1", .attr.precise_ip = 1 },
	{ .name = "config1=1", .attr.config1 = 1 },
	{ .name = "config2=1", .attr.config2 = 1 },
	{ .name = "config1=-1", .attr.config1 = UINT64_MAX },
	{ .name = "period=1000003", .attr.sample_period = USUAL_PERIOD },
	{ .name = "period=0x10000", .attr.sample_period = 0x10000 },
	{ .name = "freq=1000", .attr.freq = 1, .attr.sample_freq = 1000 },
};

static const char *avoided = "";

void avoid_flag(const char *name)
{
	avoided = name;
}

/* No base has a flag that a change would have to clear, so the bits of the two can be joined. */
static struct perf_event_attr changed(struct perf_event_attr base,
				      const struct perf_event_attr *change)
{
	uint8_t *bytes = (uint8_t *)&base;

	if (change->sample_period != 0)
		base.sample_period = 0;
	for (size_t i = 0; i < sizeof(base); i++)
		bytes[i] |= ((const uint8_t *)change)[i];
	return base;
}

void ask_flags(const struct grid_pmu *pmu, const char *base_name, struct perf_event_attr base)
{
	for (size_t i = 0; i < LENGTH(changes); i++) {
		if (strcmp(changes[i].name, avoided) == 0)
			continue;
		report(pmu, try_alone(pmu, changed(base, &changes[i].attr)), "flag %s %s",
		       base_name, changes[i].name);
	}
}
