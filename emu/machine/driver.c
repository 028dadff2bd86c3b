#include "emu/machine/driver.h"

const char *const exclude_names[EXCLUDE_BITS] = { "user", "kernel", "hv", "idle", "host", "guest" };

uint64_t driver_counters(const struct driver *driver)
{
	const int fixed_limit = driver->fixed + __builtin_popcount(driver->fixed_gaps);
	const uint64_t fixed = (BIT(fixed_limit) - 1) & ~(uint64_t)driver->fixed_gaps;

	return (BIT(driver->counters) - 1) | fixed << MAX_GENERAL_COUNTERS;
}

const struct rule *driver_find_rule(const struct driver *driver, enum rule_kind kind,
				    const struct subject *subject)
{
	return rules_find(&driver->rules[kind], subject);
}

const struct mapping *driver_find_mapping(const struct driver *driver, struct generic_id id)
{
	return mappings_find(&driver->generic, id);
}

const struct rate *driver_find_rate(const struct driver *driver, const struct config *config)
{
	return rates_find(&driver->rates, config);
}
