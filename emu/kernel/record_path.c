#include "emu/kernel/record_path.h"

#include "emu/kernel/host_request.h"

enum {
	/* The C library keeps the two real-time signals before this one for itself. */
	FIRST_FREE_REAL_TIME_SIGNAL = 34
};

static bool is_bpf_output(const struct open_event *event)
{
	return event->source.type == PERF_TYPE_SOFTWARE &&
	       event->source.config.words[0] == PERF_COUNT_SW_BPF_OUTPUT;
}

/* BPF, a synchronous SIGTRAP, a child's final count and an AUX area all need the host's ring. */
static bool needs_host_ring(const struct open_event *event)
{
	const struct perf_event_attr *attr = &event->spec.attr.perf;

	return is_bpf_output(event) || attr->sigtrap || attr->inherit_stat ||
	       event->spec.pmu->def->driver.exclusive;
}

static bool watches_own_process(const struct open_event *event)
{
	return event->task && event->task->process == event->owner->process;
}

static bool catches_overflow_signals(const struct kernel *kernel, const struct task *task)
{
	const uint64_t usual = BIT(SIGIO - 1) | BIT(SIGPROF - 1) | BIT(SIGUSR1 - 1) |
			       BIT(SIGUSR2 - 1) | ~(BIT(FIRST_FREE_REAL_TIME_SIGNAL - 1) - 1);
	struct task_status status;

	return kernel->host->ops->read_status(task->id, &status) == 0 &&
	       (status.caught_signals & usual);
}

/*
 * The host signals at the very overflow, and pmufs some microseconds later, so a program that
 * seems to want signals is better served by the host. The open doesn't say, so this is a guess;
 * a wrong one either way still gives signals, records and scaled reads.
 */
static bool prefers_host_signals(const struct kernel *kernel, const struct open_event *event)
{
	const uint64_t same_on_host = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
				      PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_ID |
				      PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_IDENTIFIER |
				      PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	const struct perf_event_attr *attr = &event->spec.attr.perf;

	if (!watches_own_process(event) || (attr->sample_type & ~same_on_host))
		return false;
	/* Its reads are scaled from the ioctl that starts it, when it gets a stand-in. */
	if (event_start(event) != BACKING_STOPPED)
		return false;
	/* Samples that hold nothing can only be meant to signal. */
	if (attr->sample_type == 0)
		return true;
	return attr->wakeup_events == 1 || catches_overflow_signals(kernel, event->owner);
}

static enum record_path choose(const struct kernel *kernel, const struct open_event *event)
{
	const struct perf_event_attr *attr = &event->spec.attr.perf;
	const enum record_path leaders = event->leader->records;

	if (!attr_writes_records(&event->spec.attr) && !is_bpf_output(event)) {
		/* perf record maps the first event of a group, even if that one only counts. */
		if (attr->sample_id_all && !kernel->can_fill_rings)
			return RECORDS_BY_HOST;
		return RECORDS_NONE;
	}
	if (needs_host_ring(event))
		return RECORDS_BY_HOST;
	/* Linux gives such an event no ring, so all that it can do beside counting is to signal. */
	if (attr->inherit && event->spec.cpu == ANY_CPU) {
		if (event_is_emulated(event) && !catches_overflow_signals(kernel, event->owner))
			return RECORDS_NONE;
		return RECORDS_BY_HOST;
	}
	if (!kernel->can_fill_rings)
		return RECORDS_BY_HOST;
	if (leaders != RECORDS_NONE)
		return leaders;
	if (event_is_emulated(event))
		return prefers_host_signals(kernel, event) ? RECORDS_BY_HOST : RECORDS_BY_PMUFS;
	/*
	 * A tool like perf joins the host's events and the machine's in one ring. A program that
	 * watches itself expects each record at once, and one with no sample ids attaches BPF.
	 */
	if (attr->sample_id_all && !watches_own_process(event))
		return RECORDS_BY_PMUFS;
	return RECORDS_BY_HOST;
}

enum record_path record_path_choose(struct kernel *kernel, const struct open_event *event)
{
	const enum record_path path = choose(kernel, event);

	/* Where the host opens no events, the open is about to be refused. */
	if (kernel->host->usage)
		return path;
	if (path != RECORDS_BY_HOST || !event_is_emulated(event) ||
	    !attr_is_sampling(&event->spec.attr))
		return path;
	if (!kernel->can_fill_rings)
		notice_once(
			&kernel->host->notices,
			"without /dev/fuse and Linux 6.6, samples show the host's CPU, period and counts, and a sampling event's read is scaled only if it sends signals");
	else if (event->spec.attr.perf.sample_type & PERF_SAMPLE_READ)
		notice_once(
			&kernel->host->notices,
			"counts inside samples (PERF_SAMPLE_READ) are the host's, not scaled to the machine");
	return path;
}

/* Tools that are refused one way try another, and may end up with samples that say nothing. */
static void warn_of_empty_fields(struct kernel *kernel, const struct open_event *event)
{
	const union attr *attr = &event->spec.attr;
	const struct pmu *pmu = event->spec.pmu;
	struct notices *notices = &kernel->host->notices;

	if ((attr->perf.sample_type & (PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_TYPE)) &&
	    !event->payload.rule)
		notice_once(
			notices,
			"an event of %s samples data sources or weights, which stay empty: only the PMU's events for loads and stores have them, mostly with precise_ip",
			pmu->name);
	if ((event->payload.fields & PERF_SAMPLE_BRANCH_STACK) &&
	    pmu->def->driver.branch_depth == 0)
		notice_once(notices, "%s records no branches, so its branch stacks stay empty",
			    pmu->name);
	if (payload_missing_registers(attr))
		notice_once(notices, "the XMM registers are not sampled, and read as 0");
}

bool record_path_check_payload(struct kernel *kernel, const struct open_event *event,
			       struct verdict *verdict)
{
	const struct perf_event_attr *attr = &event->spec.attr.perf;
	const bool can_have_ring = !attr->inherit || event->spec.cpu != ANY_CPU;

	if (!event_is_emulated(event) || !attr_is_sampling(&event->spec.attr) || !can_have_ring)
		return true;
	if (event->payload.fields == 0 || event->records == RECORDS_BY_PMUFS) {
		warn_of_empty_fields(kernel, event);
		return true;
	}
	refuse(verdict, EOPNOTSUPP,
	       "branch stacks, data addresses and IBS's registers need a ring that pmufs fills, %s",
	       kernel->can_fill_rings ? "and only the host can serve this event or its leader"
				      : "which takes /dev/fuse and Linux 6.6");
	notice_once(&kernel->host->notices, "%s", verdict->why);
	return false;
}

bool event_can_pass_through(const struct open_event *event)
{
	if (event->records != RECORDS_NONE)
		return event->records == RECORDS_BY_HOST;
	if (event_is_emulated(event) || event->count_mode != COUNT_FROM_SOURCE || event->is_alias)
		return false;
	/* A group's read may hold emulated members, and its time depends on their counters. */
	if ((event->spec.attr.perf.read_format & PERF_FORMAT_GROUP) ||
	    pmu_is_hardware(group_pmu(event)))
		return false;
	if (event->task)
		return event->spec.cpu == ANY_CPU;
	/* A CPU's software events are cheaper to serve than to pass on. BPF attaches to the others.
	 */
	return event->source.type != PERF_TYPE_SOFTWARE;
}
