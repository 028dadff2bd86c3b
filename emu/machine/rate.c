#include "emu/machine/rate.h"

#include "emu/event/generic_events.h"

bool rate_is_on_clock(const struct rate *rate)
{
	struct generic_id id;

	if (!rate->host_event || !generic_by_name(rate->host_event, &id))
		return false;
	return id.type == PERF_TYPE_SOFTWARE &&
	       (id.config == PERF_COUNT_SW_TASK_CLOCK || id.config == PERF_COUNT_SW_CPU_CLOCK);
}

/* Failing an exact match, the same event with other filters in config1 and up will do. */
const struct rate *rates_find(const struct rates *rates, const struct config *config)
{
	const struct rate *near = NULL;

	VEC_EACH(rate, rates) {
		if (config_equal(&rate->config, config))
			return rate;
		if (!near && rate->config.words[0] == config->words[0])
			near = rate;
	}
	return near;
}
