#include "emu/backing/count_file.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/time.h"

struct meter {
	struct meter_key {
		const struct pmu *pmu;
		const struct named_event *event;
	} key;
	struct source source;
	bool is_muted;
	int fd; /* Negative where the host refuses, and the wall clock stands in. */
	uint64_t started;
};

static int first_cpu(const struct topology *topology, const struct pmu *pmu)
{
	struct cpuset cpus;

	if (!pmu_cpumask(topology, pmu, &topology->online, &cpus) &&
	    !pmu_cpus(topology, pmu, &topology->online, &cpus))
		cpus = topology->online;
	return MAX(cpuset_next(&cpus, 0), 0);
}

static int open_source(const struct meters *meters, const struct source *source, int cpu)
{
	union attr attr = { .perf = { .type = source->type,
				      .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
						     PERF_FORMAT_TOTAL_TIME_RUNNING } };

	attr_set_config(&attr, &source->config);
	return host_open(&attr, NO_TASK, host_cpu(&meters->host, cpu), -1, 0);
}

static struct meter *start_meter(struct meters *meters, struct meter_key key)
{
	const struct event_spec event = { .pmu = key.pmu,
					  .config = key.event->config,
					  .task = NO_TASK };
	const struct subject subject = { .attr = &event.attr, .config = event.config };
	const int cpu = first_cpu(&meters->machine->topology, key.pmu);
	struct meter *meter = arena_alloc(&meters->host.arena, 1, sizeof(*meter));
	struct error ignored;

	if (!meters->host.list.n)
		host_init(&meters->host);
	meter->key = key;
	meter->is_muted = driver_find_rule(&key.pmu->def->driver, RULE_FAULT_ZERO, &subject);
	meter->started = monotonic_ns();
	meter->fd = source_find(&meters->host, &event, &meter->source, &ignored)
			    ?: open_source(meters, &meter->source, cpu);
	if (meter->fd < 0 && !source_is_clock(&meter->source)) {
		meter->source = source_default(&event);
		meter->fd = open_source(meters, &meter->source, cpu);
	}
	if (meter->fd >= 0)
		VEC_PUSH(&meters->descriptors, meter->fd);
	map_put_bytes(&meters->by_event, &meter->key, sizeof(key), meter);
	return meter;
}

int meter_read(void *data, const struct pmu *pmu, const struct named_event *event, struct buf *out)
{
	struct meters *meters = data;
	const struct meter_key key = { pmu, event };
	const struct meter *meter =
		map_get_bytes(&meters->by_event, &key, sizeof(key)) ?: start_meter(meters, key);
	const uint64_t passed = monotonic_ns() - meter->started;
	uint64_t words[] = { passed, passed, passed };

	if (meter->fd >= 0 && read(meter->fd, words, sizeof(words)) < 0)
		return -errno;
	buf_printf(out, "%" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
		   meter->is_muted ? 0 : source_scale(&meter->source, (long double)words[0]),
		   words[1], words[2]);
	return 0;
}

void meters_free(struct meters *meters)
{
	VEC_EACH(fd, &meters->descriptors)
		close(*fd);
	free(meters->descriptors.at);
	map_free(&meters->by_event);
	host_free(&meters->host);
}
