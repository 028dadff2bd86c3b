#include "emu/kernel/sampler.h"

#include <string.h>
#include <unistd.h>

#include "emu/backing/host_event.h"
#include "emu/kernel/context.h"
#include "emu/kernel/count.h"
#include "emu/kernel/host_request.h"
#include "emu/kernel/payload.h"
#include "emu/kernel/sample_read.h"

/* The data pages of the host's ring, which is emptied every few milliseconds. */
enum {
	SMALL_RING_PAGES = 8,
	LARGE_RING_PAGES = 128,
	/* Without root, all rings come out of one allowance of locked memory. */
	LARGE_RING_PAGES_OF_USER = 32,

	KNOWN_IDS = 256,
};

/* Events that agree in all of this, on different CPUs of the machine, share a sampler. */
struct sampler_key {
	union attr attr;
	uint64_t pmu;
	uint64_t task_serial;
	uint64_t leaders_sampler;
	int32_t process;
	int32_t host_cpu;
};

enum sampler_state {
	SAMPLER_LIVE,
	SAMPLER_HUNG_UP,
	SAMPLER_REPORTED
};

struct sampler {
	struct sampler_key key;
	struct sampler *next_alike; /* The same event, opened again. */
	struct event_list events;
	struct backing *backing; /* NULL if it copies the records of its one event's own backing. */
	union attr host_attr;
	struct host_ring *ring;
	struct sample_group *group; /* NULL unless its samples carry counts. */
	int namespace_depth;        /* Of the events' owner. */
	enum sampler_state state;
	bool is_running;
};

DEFINE_VEC(map_wishes, struct map_wish);

struct samplers {
	struct host *host;
	const struct tasks *tasks;
	const struct cpu_claims *claims;
	struct record_sink sink;
	const struct machine *machine;
	struct payloads *payloads; /* NULL until an event has one. */
	struct map_wishes wishes;
	bool may_wait; /* In the present drain. */
	struct map by_key;
	VEC(struct sampler *) all;
	/* The ids of tasks in inner PID namespaces. A record may outlive its task. */
	struct task_status *known_ids;
	union record_space in;
	union record_space out;
};

/* Where the last record went. Most records in a row are of one task. */
struct last_route {
	bool is_known;
	uint32_t tid;
	uint32_t host_cpu;
	int cpu;
	struct open_event *event;
	double share; /* Of the time for which that has a counter. */
};

struct samplers *samplers_new(const struct machine *machine, struct host *host,
			      const struct tasks *tasks, const struct cpu_claims *claims,
			      const struct record_sink *sink)
{
	struct samplers *samplers = xcalloc(1, sizeof(*samplers));

	samplers->machine = machine;
	samplers->host = host;
	samplers->tasks = tasks;
	samplers->claims = claims;
	samplers->sink = *sink;
	return samplers;
}

void samplers_free(struct samplers *samplers)
{
	map_free(&samplers->by_key);
	free(samplers->all.at);
	free(samplers->known_ids);
	free(samplers->wishes.at);
	payloads_free(samplers->payloads);
	free(samplers);
}

bool samplers_exist(const struct samplers *samplers)
{
	return samplers->all.n > 0;
}

struct backing *sampler_backing(const struct open_event *event)
{
	return event->sampler ? event->sampler->backing : NULL;
}

bool sampler_is_borrowed(const struct open_event *event)
{
	return event->sampler && event->sampler->events.at[0] != event;
}

static size_t ring_pages(const union attr *attr)
{
	const uint64_t large = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_STACK_USER |
			       PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_ADDR;

	if (!attr->perf.sample_id_all && !(attr->perf.sample_type & large))
		return SMALL_RING_PAGES;
	return geteuid() == 0 ? LARGE_RING_PAGES : LARGE_RING_PAGES_OF_USER;
}

static int map_ring(struct samplers *samplers, struct sampler *sampler,
		    const struct open_event *event, const struct backing *backing)
{
	const int fd = host_event_fd(backing);

	sampler->ring = host_ring_map(samplers->host, fd, ring_pages(&event->spec.attr));
	if (!sampler->ring)
		return -ENOMEM;
	host_listen(samplers->host, fd, 0);
	return 0;
}

static void free_sampler(struct sampler *sampler)
{
	host_ring_free(sampler->ring);
	sample_group_free(sampler->group);
	backing_free(sampler->backing);
	free(sampler->events.at);
	free(sampler);
}

static int open_sampler(struct samplers *samplers, const struct open_event *event,
			struct sampler **ret)
{
	const struct backing_request request = host_request_to_sample(samplers->host, event);
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));
	struct task_status owner = { 0 };
	int r = host_event_open(samplers->host, &request, &sampler->backing);

	if (r == 0)
		r = map_ring(samplers, sampler, event, sampler->backing);
	if (r < 0) {
		free_sampler(sampler);
		return r;
	}
	if (event->payload.fields != 0 && !samplers->payloads)
		samplers->payloads = payloads_new(samplers->machine, samplers->host);
	sampler->host_attr = request.attr;
	sampler->is_running = request.start == BACKING_RUNNING;
	if (request.attr.perf.sample_type & PERF_SAMPLE_READ)
		sampler->group = sample_group_new();
	samplers->host->ops->read_status(event->owner->id, &owner);
	sampler->namespace_depth = owner.depth;
	VEC_PUSH(&samplers->all, sampler);
	*ret = sampler;
	return 0;
}

static struct open_event *event_on_cpu(const struct sampler *sampler, int cpu)
{
	VEC_EACH(event, &sampler->events)
		if ((*event)->spec.cpu == cpu)
			return *event;
	return NULL;
}

static struct sampler_key key_of(const struct samplers *samplers, const struct open_event *event)
{
	struct sampler_key key = { .attr = event->spec.attr,
				   .pmu = (uintptr_t)event->spec.pmu,
				   .task_serial = event->task ? event->task->serial : 0,
				   .process = event->owner->process,
				   .host_cpu =
					   host_cpu_for(&samplers->host->cpus, event->spec.cpu) };

	if (event->leader != event)
		key.leaders_sampler = (uintptr_t)event->leader->sampler;
	return key;
}

/* The Nth event of its kind on one CPU goes with the Nth on each other CPU. */
static int find_or_open_sampler(struct samplers *samplers, const struct open_event *event,
				struct sampler **ret)
{
	if (event->spec.cpu == ANY_CPU || event->cgroup_fd >= 0 || !cpu_claims_concern(event))
		return open_sampler(samplers, event, ret);

	const struct sampler_key key = key_of(samplers, event);
	struct sampler *last = NULL;

	for (struct sampler *alike = map_get_bytes(&samplers->by_key, &key, sizeof(key)); alike;
	     alike = alike->next_alike) {
		if (!event_on_cpu(alike, event->spec.cpu)) {
			*ret = alike;
			return 0;
		}
		last = alike;
	}

	const int r = open_sampler(samplers, event, ret);

	if (r < 0)
		return r;
	(*ret)->key = key;
	if (last)
		last->next_alike = *ret;
	else
		map_put_bytes(&samplers->by_key, &(*ret)->key, sizeof(key), *ret);
	return 0;
}

int samplers_enter(struct samplers *samplers, struct open_event *event)
{
	const struct sampler *leaders = event->leader->sampler;
	struct sampler *sampler;
	int r;

	if (leaders && leaders->group &&
	    (leaders->host_attr.perf.read_format & PERF_FORMAT_GROUP)) {
		r = sample_group_add(leaders->group, leaders->backing, event);
		if (r < 0)
			return r;
	}
	if (event->records != RECORDS_BY_PMUFS)
		return 0;
	r = find_or_open_sampler(samplers, event, &sampler);
	if (r < 0)
		return r;
	VEC_PUSH(&sampler->events, event);
	event->sampler = sampler;
	if (event_start(event) == BACKING_RUNNING)
		sampler_follow_switches(event, samplers->host->ops->now());
	return 0;
}

int samplers_adopt(struct samplers *samplers, struct open_event *event)
{
	if (event->sampler)
		return 0;

	struct sampler *sampler = xcalloc(1, sizeof(*sampler));
	const int r = map_ring(samplers, sampler, event, count_backing(event));

	if (r < 0) {
		free(sampler);
		return r;
	}
	VEC_PUSH(&sampler->events, event);
	VEC_PUSH(&samplers->all, sampler);
	event->sampler = sampler;
	return 0;
}

static void follow_events(struct sampler *sampler, uint64_t now)
{
	bool should_run = false;

	VEC_EACH(event, &sampler->events)
		if (event_start(*event) == BACKING_RUNNING)
			should_run = true;
	/* An exec may have started it behind our back, so a stop is always passed on. */
	if (sampler->backing && !(should_run && sampler->is_running))
		backing_set_running(sampler->backing, should_run, now);
	sampler->is_running = should_run;
}

void sampler_follow_switches(struct open_event *event, uint64_t now)
{
	const struct sampler *leaders = event->leader->sampler;

	if (leaders && leaders->group)
		sample_group_follow(leaders->group, event, now);
	if (event->sampler)
		follow_events(event->sampler, now);
}

static void unlink_sampler(struct samplers *samplers, struct sampler *sampler)
{
	struct sampler *alike =
		map_get_bytes(&samplers->by_key, &sampler->key, sizeof(sampler->key));
	struct sampler *next = sampler->next_alike;

	VEC_REMOVE(&samplers->all, sampler);
	if (alike == sampler) {
		map_remove_bytes(&samplers->by_key, &sampler->key, sizeof(sampler->key));
		if (next)
			map_put_bytes(&samplers->by_key, &next->key, sizeof(next->key), next);
		return;
	}
	for (; alike; alike = alike->next_alike)
		if (alike->next_alike == sampler)
			alike->next_alike = next;
}

void samplers_leave(struct samplers *samplers, struct open_event *event, uint64_t now)
{
	struct sampler *sampler = TAKE(event->sampler);

	if (!sampler)
		return;
	VEC_REMOVE(&sampler->events, event);
	if (sampler->events.n == 0) {
		unlink_sampler(samplers, sampler);
		free_sampler(sampler);
	} else if (sampler->is_running) {
		follow_events(sampler, now);
	}
}

static void find_route(const struct samplers *samplers, const struct sampler *sampler,
		       const struct record_fields *fields, struct last_route *route)
{
	struct open_event *first = sampler->events.at[0];

	if (route->is_known && route->tid == fields->tid && route->host_cpu == fields->cpu)
		return;

	const struct task *task = tasks_peek(samplers->tasks, (pid_t)fields->tid);
	const int cpu = cpu_claims_locate(samplers->claims, first, task, (int)fields->cpu);
	const struct cpuset *pmu_cpus = first->spec.pmu->def->cpus;

	*route = (struct last_route){
		.is_known = true, .tid = fields->tid, .host_cpu = fields->cpu, .cpu = cpu
	};
	if (first->spec.cpu != ANY_CPU)
		route->event = event_on_cpu(sampler, cpu);
	else if (!pmu_cpus || cpuset_has(pmu_cpus, cpu))
		route->event = first;
	if (route->event)
		route->share =
			context_share_on(route->event->leader, cpu, samplers->host->ops->now());
}

/* A task that is outside the namespace has id 0 there, as in Linux. */
static uint32_t id_at_depth(struct samplers *samplers, uint32_t id, int depth)
{
	if (!samplers->known_ids)
		samplers->known_ids = xcalloc(KNOWN_IDS, sizeof(*samplers->known_ids));

	struct task_status *known = &samplers->known_ids[id % KNOWN_IDS];

	if (known->ids[0] != (pid_t)id && samplers->host->ops->read_status((pid_t)id, known) < 0)
		return 0;
	return (uint32_t)known->ids[depth];
}

static void translate_task_ids(struct samplers *samplers, int depth, struct record_fields *fields)
{
	const size_t count = record_task_ids(samplers->in.header.type);
	uint32_t ids[4];

	fields->pid = id_at_depth(samplers, fields->pid, depth);
	fields->tid = id_at_depth(samplers, fields->tid, depth);
	memcpy(ids, samplers->in.words + 1, count * sizeof(*ids));
	for (size_t i = 0; i < count; i++)
		ids[i] = id_at_depth(samplers, ids[i], depth);
	memcpy(samplers->in.words + 1, ids, count * sizeof(*ids));
}

static void write_record(struct samplers *samplers, const struct open_event *event,
			 const struct record_fields *fields)
{
	uint64_t sample_id[MAX_SAMPLE_ID_WORDS];
	struct machine_record record = { .event = event,
					 .header = &samplers->out.header,
					 .sample_id = sample_id };

	if (!record_build(&event->spec.attr, &samplers->in.header, fields, &samplers->out))
		return;
	record.sample_id_words = record_put_sample_id(&event->spec.attr, fields, sample_id);
	samplers->sink.write(samplers->sink.data, &record);
}

static void count_overflow(struct samplers *samplers, struct open_event *event,
			   struct event_ids *exhausted)
{
	const bool is_last = event->overflows_left > 0 && --event->overflows_left == 0;

	if (is_last)
		VEC_PUSH(exhausted, event->id);
	samplers->sink.overflow(samplers->sink.data, event, is_last);
}

static uint64_t period_of(const struct open_event *event, uint64_t of_host)
{
	if (!event_is_emulated(event))
		return of_host;
	if (!event->spec.attr.perf.freq)
		return machine_period(event);
	return MAX(count_round(count_scale_period(event, (long double)of_host)), 1);
}

/* False if it must wait for the map of its process. */
static bool add_payload(struct samplers *samplers, const struct sampler *sampler,
			const struct open_event *event, struct record_fields *fields)
{
	const struct host_sample sample = { .attr = &sampler->host_attr,
					    .misc = samplers->in.header.misc,
					    .may_wait = samplers->may_wait };

	if (event->payload.fields == 0 || payloads_fill(samplers->payloads, event, &sample, fields))
		return true;
	VEC_EACH(wish, &samplers->wishes)
		if (wish->process == (pid_t)fields->pid)
			return false;
	VEC_PUSH(&samplers->wishes,
		 (struct map_wish){ .process = (pid_t)fields->pid, .task = (pid_t)fields->tid });
	return false;
}

/* Translates samplers->in, and passes it to the event that it belongs to. False if it must wait. */
static bool pass_on(struct samplers *samplers, struct sampler *sampler, struct last_route *route,
		    struct event_ids *exhausted)
{
	const uint32_t type = samplers->in.header.type;
	struct record_fields fields;

	record_parse(&sampler->host_attr, &samplers->in, &fields);
	find_route(samplers, sampler, &fields, route);

	struct open_event *event = route->event;

	if (!event && type == PERF_RECORD_LOST)
		event = sampler->events.at[0];
	if (event && (event_start(event) == BACKING_STOPPED || VEC_HAS(exhausted, event->id)))
		event = NULL;
	/* A multiplexed event keeps only its share of the samples. */
	if (event && type == PERF_RECORD_SAMPLE && event->sample_credit + route->share < 1) {
		event->sample_credit += route->share;
		event = NULL;
	}
	if (event)
		fields.cpu = (uint32_t)(event->spec.cpu == ANY_CPU ? route->cpu : event->spec.cpu);
	if (event && type == PERF_RECORD_SAMPLE) {
		fields.period = period_of(event, fields.period);
		if (!add_payload(samplers, sampler, event, &fields))
			return false;
		event->sample_credit += route->share - 1;
		if (event_is_emulated(event) && event->spec.attr.perf.precise_ip > 1)
			samplers->in.header.misc |= PERF_RECORD_MISC_EXACT_IP;
	}
	if (fields.read)
		sample_group_translate(sampler->group, sampler->host_attr.perf.read_format, event,
				       route->share, &fields);
	if (!event)
		return true;
	fields.id = event->shown_id;
	if (sampler->namespace_depth > 0)
		translate_task_ids(samplers, sampler->namespace_depth, &fields);
	if (type == PERF_RECORD_LOST)
		count_add_lost(event, fields.rest[1]);
	write_record(samplers, event, &fields);
	if (type == PERF_RECORD_SAMPLE)
		count_overflow(samplers, event, exhausted);
	return true;
}

static void drain(struct samplers *samplers, struct sampler *sampler, struct event_ids *exhausted)
{
	const struct machine_record as_it_is = { .event = sampler->events.at[0],
						 .header = &samplers->in.header };
	struct last_route route = { 0 };

	while (host_ring_next(sampler->ring, &samplers->in)) {
		if (!sampler->backing) {
			samplers->sink.write(samplers->sink.data, &as_it_is);
		} else if (!pass_on(samplers, sampler, &route, exhausted)) {
			host_ring_put_back(sampler->ring, &samplers->in);
			return;
		}
	}
}

void samplers_mark(struct samplers *samplers)
{
	if (samplers->payloads)
		payloads_start_batch(samplers->payloads);
	VEC_EACH(sampler, &samplers->all)
		host_ring_mark((*sampler)->ring);
}

void samplers_drain(struct samplers *samplers, bool may_wait, struct event_ids *exhausted)
{
	samplers->may_wait = may_wait;
	samplers->wishes.n = 0;
	VEC_EACH(sampler, &samplers->all)
		drain(samplers, *sampler, exhausted);
	if (samplers->wishes.n > 0)
		return;
	VEC_EACH(sampler, &samplers->all) {
		if ((*sampler)->state != SAMPLER_HUNG_UP)
			continue;
		(*sampler)->state = SAMPLER_REPORTED;
		VEC_EACH(event, &(*sampler)->events)
			samplers->sink.hang_up(samplers->sink.data, *event);
	}
}

bool samplers_take_wish(struct samplers *samplers, struct map_wish *ret)
{
	if (samplers->wishes.n == 0)
		return false;
	*ret = samplers->wishes.at[--samplers->wishes.n];
	return true;
}

void samplers_enter_map(struct samplers *samplers, pid_t process, struct memory_map *map)
{
	payloads_enter_map(samplers->payloads, process, map);
}

void samplers_note_exec(struct samplers *samplers, pid_t process)
{
	if (samplers->payloads)
		payloads_note_exec(samplers->payloads, process);
}

void samplers_check_hang_ups(struct samplers *samplers)
{
	VEC_EACH(each, &samplers->all) {
		struct sampler *sampler = *each;
		const struct open_event *first = sampler->events.at[0];
		const struct backing *backing = sampler->backing;

		if (!backing)
			backing = count_backing(first);
		if (sampler->state == SAMPLER_LIVE && first->task &&
		    samplers->host->ops->has_hung_up(host_event_fd(backing)))
			sampler->state = SAMPLER_HUNG_UP;
	}
}
