#include "emu/backing/count_file.h"

#include <inttypes.h>

#include "emu/backing/backing_open.h"
#include "emu/backing/clock.h"
#include "emu/backing/count_source.h"

struct meter {
	struct meter_key {
		const struct pmu *pmu;
		const struct named_event *event;
	} key;
	struct count_source source;
	bool stays_zero;
	struct backing *backing;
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
	VEC_PUSH(&meters->backings, meter->backing);
	map_put_bytes(&meters->by_event, &meter->key, sizeof(key), meter);
	return meter;
}

static uint64_t value_of(const struct meter *meter, const struct reading *reading)
{
	if (meter->stays_zero)
		return 0;
	if (meter->source.is_fixed)
		return meter->source.fixed;
	return count_round(count_source_scale(&meter->source, (long double)reading->value));
}

int meter_read(void *data, const struct pmu *pmu, const struct named_event *event, struct buf *out)
{
	struct meters *meters = data;
	const struct meter_key key = { .pmu = pmu, .event = event };
	const struct meter *meter = map_get_bytes(&meters->by_event, &key, sizeof(key));
	struct reading reading;

	if (!meter)
		meter = start_meter(meters, key);

	const int r = backing_read(meter->backing, meters->host->ops->now(), &reading);

	if (r < 0)
		return r;
	buf_printf(out, "%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", value_of(meter, &reading),
		   reading.enabled, reading.running);
	return 0;
}

void meters_free(struct meters *meters)
{
	VEC_EACH(backing, &meters->backings)
		backing_free(*backing);
	free(meters->backings.at);
	map_free(&meters->by_event);
	host_free(meters->host);
}
