#include "emu/backing/count_file.h"

#include <inttypes.h>

#include "emu/backing/backing_open.h"
#include "emu/backing/clock.h"
#include "emu/backing/clock_rate.h"

struct meter {
	struct meter_key {
		const struct pmu *pmu;
		const struct named_event *event;
	} key;
	struct count_source source;
	bool stays_zero;
	struct backing *backing;
	struct clock_rate *rate; /* NULL unless it follows a clock. */

	/* As of the last read. */
	long double value;
	uint64_t of_host;
	uint64_t read_at;
};

static int first_cpu(const struct topology *topology, const struct pmu *pmu)
{
	struct cpuset cpus;

	if (!pmu_cpumask(topology, pmu, &topology->online, &cpus) &&
	    !pmu_cpus(topology, pmu, &topology->online, &cpus))
		cpus = topology->online;
	return MAX(cpuset_next(&cpus, 0), 0);
}

static int open_source(const struct meters *meters, struct meter *meter)
{
	const int cpu = first_cpu(&meters->machine->topology, meter->key.pmu);
	struct backing_request request = {
		.attr.perf.read_format =
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.start = BACKING_RUNNING,
		.task = NO_TASK,
		.cpu = host_cpu_for(&meters->host->cpus, cpu),
	};
	struct error ignored;
	const int r = count_source_find(meters->host, meter->key.pmu, &meter->key.event->config,
					false, &meter->source, &ignored);

	if (r < 0)
		return r;
	request.attr.perf.type = meter->source.type;
	attr_set_config(&request.attr, &meter->source.config);
	return backing_open(meters->host, &request, &meter->backing);
}

static struct meter *start_meter(struct meters *meters, struct meter_key key)
{
	static const union attr no_attr;
	const struct subject subject = { .attr = &no_attr, .config = key.event->config };

	if (!meters->host)
		meters->host = host_new();

	struct meter *meter = arena_alloc(&meters->host->arena, 1, sizeof(*meter));

	meter->key = key;
	meter->stays_zero = driver_find_rule(&key.pmu->def->driver, RULE_FAULT_ZERO, &subject);
	if (open_source(meters, meter) < 0) {
		meter->source = count_source_default(&key.event->config, false);
		meter->backing = clock_open_wall(meters->host, BACKING_RUNNING);
	}
	meter->rate = clock_rate_new(meters->host, key.pmu->def, &key.event->config, &meter->source,
				     &no_attr);
	meter->read_at = meters->host->ops->now();
	VEC_PUSH(&meters->all, meter);
	map_put_bytes(&meters->by_event, &meter->key, sizeof(key), meter);
	return meter;
}

static void add_reading(struct meter *meter, const struct reading *reading, uint64_t now)
{
	const long double growth =
		(long double)(MAX(reading->value, meter->of_host) - meter->of_host);

	if (meter->rate)
		meter->value += growth * clock_rate_between(meter->rate, meter->read_at, now);
	else
		meter->value += count_source_scale(&meter->source, growth);
	meter->of_host = reading->value;
	meter->read_at = now;
}

static uint64_t value_of(const struct meter *meter)
{
	if (meter->stays_zero)
		return 0;
	if (meter->source.is_fixed)
		return meter->source.fixed;
	return count_round(meter->value);
}

int meter_read(void *data, const struct pmu *pmu, const struct named_event *event, struct buf *out)
{
	struct meters *meters = data;
	const struct meter_key key = { .pmu = pmu, .event = event };
	struct meter *meter = map_get_bytes(&meters->by_event, &key, sizeof(key));
	struct reading reading;

	if (!meter)
		meter = start_meter(meters, key);

	const uint64_t now = meters->host->ops->now();
	const int r = backing_read(meter->backing, now, &reading);

	if (r < 0)
		return r;
	add_reading(meter, &reading, now);
	buf_printf(out, "%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", value_of(meter), reading.enabled,
		   reading.running);
	return 0;
}

void meters_free(struct meters *meters)
{
	VEC_EACH(meter, &meters->all) {
		backing_free((*meter)->backing);
		clock_rate_free((*meter)->rate);
	}
	free(meters->all.at);
	map_free(&meters->by_event);
	host_free(meters->host);
}
