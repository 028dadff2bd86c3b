#include "emu/kernel/host_request.h"

#include "base/time.h"

enum {
	/* The host's clocks don't sample more often than this. */
	SHORTEST_CLOCK_PERIOD_NS = 10000,
	/* It leaves room for what a sampler adds to a record, whose size has 16 bits. */
	LARGEST_STACK_COPY = 56 * 1024,
};

#define NEVER (UINT64_C(1) << 62)
#define BOTH_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

bool attr_writes_records(const union attr *attr)
{
	const struct perf_event_attr *perf = &attr->perf;

	return attr_is_sampling(attr) || perf->mmap || perf->mmap2 || perf->mmap_data ||
	       perf->comm || perf->task || perf->context_switch || perf->ksymbol ||
	       perf->bpf_event || perf->namespaces || perf->cgroup || perf->text_poke;
}

uint64_t host_period(const struct open_event *event, uint64_t period)
{
	if (event->never_samples || event->source.factor <= 0)
		return NEVER;
	if (event->spec.attr.perf.freq || !event_is_emulated(event))
		return period;

	const uint64_t scaled = count_round((long double)period / event->source.factor);

	return MIN(MAX(scaled, 1), NEVER);
}

uint64_t host_new_period(const struct open_event *event, uint64_t period)
{
	const uint64_t of_host = host_period(event, period);

	/* The host turned a clock's frequency into a period at the open, and forgot it. */
	if (event->spec.attr.perf.freq && event_is_emulated(event) && of_host != NEVER &&
	    count_source_is_clock(&event->source))
		return MAX(NS_PER_SECOND / of_host, 1);
	return of_host;
}

uint64_t machine_period(const struct open_event *event)
{
	const uint64_t wanted = event->spec.attr.perf.sample_period;
	const long double exact = (long double)wanted / event->source.factor;
	const uint64_t shortest =
		count_source_is_clock(&event->source) ? SHORTEST_CLOCK_PERIOD_NS : 1;

	/* Samples come less often than was asked, and their periods must still add up. */
	if (exact < (long double)shortest)
		return count_round(count_source_scale(&event->source, (long double)shortest));
	return wanted;
}

/* Takes out what only the machine's PMU understands. */
static void drop_hardware_members(union attr *attr)
{
	struct perf_event_attr *perf = &attr->perf;

	perf->sample_regs_intr &= ~payload_missing_registers(attr);
	/* The host takes no empty mask. */
	if ((perf->sample_type & PERF_SAMPLE_REGS_INTR) && perf->sample_regs_intr == 0)
		perf->sample_regs_intr = 1;
	perf->sample_type &= ~(uint64_t)PERF_SAMPLE_BRANCH_STACK;
	perf->branch_sample_type = 0;
	perf->precise_ip = 0;
	perf->pinned = 0;
	perf->exclusive = 0;
	perf->exclude_hv = 0;
	perf->exclude_idle = 0;
	perf->exclude_host = 0;
	perf->exclude_guest = 0;
	perf->bp_type = 0;
	/* A host's PMU with a type of its own may take no exclusion at all. */
	if (perf->type >= PERF_TYPE_MAX) {
		perf->exclude_user = 0;
		perf->exclude_kernel = 0;
	}
}

static union attr host_attr(const struct open_event *event)
{
	union attr attr = event->spec.attr;
	struct config config = event->source.config;

	if (event->probe_name)
		config.words[1] = (uintptr_t)event->probe_name;
	attr.perf.type = event->source.type;
	attr_set_config(&attr, &config);
	if (attr_is_sampling(&attr)) {
		attr.perf.sample_period = host_period(event, attr.perf.sample_period);
		if (attr.perf.sample_period == NEVER)
			attr.perf.freq = 0;
	}
	if (event_is_emulated(event))
		drop_hardware_members(&attr);
	return attr;
}

/* Only what decides the count: the event, its exclusions, and which tasks it follows. */
static union attr counting_part(const union attr *whole)
{
	const struct perf_event_attr *perf = &whole->perf;
	const struct config config = attr_config(whole);
	union attr attr = { .perf = { .type = perf->type,
				      .inherit = perf->inherit,
				      .inherit_thread = perf->inherit_thread,
				      .remove_on_exec = perf->remove_on_exec,
				      .exclude_user = perf->exclude_user,
				      .exclude_kernel = perf->exclude_kernel,
				      .exclude_hv = perf->exclude_hv,
				      .exclude_idle = perf->exclude_idle,
				      .bp_type = perf->bp_type } };

	attr_set_config(&attr, &config);
	return attr;
}

static struct backing_request common_request(const struct host *host,
					     const struct open_event *event)
{
	struct backing_request request = { .attr = host_attr(event),
					   .start = event_start(event),
					   .task = NO_TASK,
					   .cpu = ANY_CPU };

	if (event->task) {
		request.task = event->task->id;
		request.task_serial = event->task->serial;
	} else if (event->cgroup_fd >= 0) {
		request.task = event->cgroup_fd;
		request.flags = PERF_FLAG_PID_CGROUP;
	}
	if (event_is_on_one_host_cpu(event))
		request.cpu = host_cpu_for(&host->cpus, event->spec.cpu);
	return request;
}

/* The host checks these members against its own CPU and clocks, which pmufs can't do. */
static bool needs_host_check(const struct perf_event_attr *attr)
{
	return (attr->sample_type & ~(uint64_t)PERF_SAMPLE_IDENTIFIER) || attr->use_clockid ||
	       attr->aux_output || attr->aux_sample_size || attr->sigtrap;
}

struct backing_request host_request_to_count(const struct host *host,
					     const struct open_event *event)
{
	struct backing_request request = common_request(host, event);

	if (event->records == RECORDS_BY_HOST) {
		request.needs_host_event = true;
		if (event->is_alias && !event->in_host_group)
			request.start = BACKING_STOPPED;
		return request;
	}
	if (event->records == RECORDS_BY_PMUFS)
		request.attr = counting_part(&request.attr);
	request.attr.perf.read_format = BOTH_TIMES;
	request.needs_host_event = needs_host_check(&request.attr.perf);
	return request;
}

struct backing_request host_request_to_sample(const struct host *host,
					      const struct open_event *event)
{
	const uint64_t ours = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID;
	struct backing_request request = common_request(host, event);
	struct perf_event_attr *attr = &request.attr.perf;

	request.needs_host_event = true;
	if (event->spec.cpu != ANY_CPU)
		request.cpu = host_cpu_for(&host->cpus, event->spec.cpu);
	/* Every record must name its task and the host's CPU, which tell the machine's CPU. */
	attr->sample_type = (attr->sample_type & ~ours) | PERF_SAMPLE_TID | PERF_SAMPLE_CPU;
	attr->sample_id_all = 1;
	/* With a period in its samples, a software event would sample each occurrence. */
	if (event_is_emulated(event) && !attr->freq)
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_PERIOD;
	attr->read_format = (attr->read_format & PERF_FORMAT_GROUP) | BOTH_TIMES;
	attr->sample_stack_user = MIN(attr->sample_stack_user, LARGEST_STACK_COPY);
	payload_plan_ask_host(&event->payload, &event->spec, &request.attr);
	attr->write_backward = 0;
	/* Unless the program waits for single samples, the host wakes us at half a ring. */
	if (attr->watermark || attr->wakeup_events == 0)
		attr->wakeup_events = 0;
	attr->watermark = 0;
	return request;
}

struct backing_request host_request_for_sibling(struct backing *sampler,
						const struct open_event *event)
{
	struct backing_request request = host_request_to_sample(sampler->host, event);

	request.attr = counting_part(&request.attr);
	/* The members of a group must agree on their clock. */
	request.attr.perf.use_clockid = event->spec.attr.perf.use_clockid;
	request.attr.perf.clockid = event->spec.attr.perf.clockid;
	request.leader = sampler;
	request.start = event->state == EVENT_ON ? BACKING_RUNNING : event_start(event);
	return request;
}
