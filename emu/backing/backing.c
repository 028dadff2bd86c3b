/*
 * The host's event behind each of the machine's.
 *
 * Many of the machine's CPUs fold onto each of the host's. That does no harm to a clock. But
 * whatever else happens on a host's CPU must show on only one of the machine's, or it would be
 * counted and sampled several times: the others' events are muted or, if they stream, parked.
 */
#include <limits.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

#include "base/text.h"
#include "emu/kernel/kernel.h"

enum {
	/* The host reschedules all of a CPU's events whenever one is enabled. */
	MOST_HOST_CLOCKS = 512
};

static const uint64_t never = UINT64_C(1) << 62;

struct claim {
	struct claim_key {
		pid_t process;
		int host_cpu;
	} key;
	int cpu;
	int number; /* A descriptor of the process that is an event on @cpu. */
};

static bool is_emulated(const struct held *held)
{
	return !held->event.pmu->def->driver.host;
}

static bool writes_records(const union attr *attr)
{
	const struct perf_event_attr *perf = &attr->perf;

	return attr_is_sampling(attr) || (perf->sample_type & ~(uint64_t)PERF_SAMPLE_IDENTIFIER) ||
	       perf->mmap || perf->mmap2 || perf->mmap_data || perf->comm || perf->task ||
	       perf->context_switch || perf->ksymbol || perf->bpf_event || perf->namespaces ||
	       perf->cgroup || perf->text_poke;
}

static bool needs_claim(const struct held *held, bool streams)
{
	return held->event.task == NO_TASK && held->event.pmu->def->driver.context != CONTEXT_CPU &&
	       (streams ||
		(held->source.type <= PERF_TYPE_TRACEPOINT && !source_is_clock(&held->source)));
}

static struct claim *find_claim(struct kernel *kernel, pid_t process, int cpu)
{
	const struct claim_key key = { process, host_cpu(&kernel->host, cpu) };
	struct claim *claim = map_get_bytes(&kernel->claims, &key, sizeof(key));

	if (!claim) {
		claim = arena_alloc(&kernel->arena, 1, sizeof(*claim));
		*claim = (struct claim){ .key = key, .cpu = cpu, .number = -1 };
		map_put_bytes(&kernel->claims, &claim->key, sizeof(key), claim);
	}
	return claim;
}

/* The first of the machine's CPUs that a process watches gets the host's, until it closes. */
static bool is_claimed_by_another(struct kernel *kernel, pid_t process, int cpu)
{
	const struct claim *claim = find_claim(kernel, process, cpu);
	AUTO_FD int copy = -1;
	const struct held *holder =
		claim->cpu == cpu ? NULL : held_identify(kernel, process, claim->number, &copy);

	return holder && holder->event.cpu == claim->cpu && holder->event.task == NO_TASK;
}

void backing_claim(struct kernel *kernel, const struct held *held, pid_t process)
{
	if (!needs_claim(held, held->leader->streams) ||
	    is_claimed_by_another(kernel, process, held->event.cpu))
		return;

	struct claim *claim = find_claim(kernel, process, held->event.cpu);

	claim->cpu = held->event.cpu;
	claim->number = held->number;
}

/*
 * Whether a task with @mask is where @event watches it. Of the CPUs that it may run on, the first
 * that folds onto a host's CPU stands for that one.
 */
static bool sees_task(const struct host *host, const struct event_spec *event,
		      const struct cpuset *mask)
{
	const struct cpuset *cpus = event->pmu->def->cpus;

	if (event->cpu == ANY_CPU)
		return !cpus || cpuset_has(cpus, cpuset_next(mask, 0));
	CPUSET_EACH(other, mask)
		if (host_cpu(host, other) == host_cpu(host, event->cpu))
			return other == event->cpu;
	return false;
}

void backing_follow(struct kernel *kernel, struct held *leader, const struct cpuset *mask)
{
	const bool parked = !sees_task(&kernel->host, &leader->event, mask);

	if (parked == leader->is_parked)
		return;
	leader->is_parked = parked;
	for (size_t i = parked ? 1 : leader->members.n; i--;) {
		const struct held *member = leader->members.at[i];
		AUTO_FD int fd = held_reach(kernel, member);

		if (fd >= 0)
			ioctl(fd,
			      !parked && held_is_on(member) ? PERF_EVENT_IOC_ENABLE
							    : PERF_EVENT_IOC_DISABLE,
			      0);
	}
}

uint64_t backing_period(const struct held *held, uint64_t period)
{
	if (held->is_silent || held->source.factor <= 0)
		return never;
	if (held->event.attr.perf.freq || !is_emulated(held))
		return period;

	const long double scaled = (long double)period / held->source.factor;

	return scaled >= (long double)never ? never : MAX((uint64_t)scaled, 1);
}

static union attr host_attr(const struct held *held)
{
	union attr attr = held->event.attr;
	struct perf_event_attr *perf = &attr.perf;

	perf->type = held->source.type;
	attr_set_config(&attr, &held->source.config);
	if (attr_is_sampling(&attr)) {
		perf->sample_period = backing_period(held, perf->sample_period);
		perf->freq = perf->freq && perf->sample_period != never;
	}
	if (is_emulated(held)) {
		perf->precise_ip = perf->pinned = perf->exclusive = 0;
		perf->exclude_hv = perf->exclude_idle = perf->exclude_host = perf->exclude_guest =
			0;
		attr.config4 = perf->bp_type = 0;
	}
	/* A host's PMU with a type of its own may take no exclusion at all. */
	if (is_emulated(held) && perf->type >= PERF_TYPE_MAX)
		perf->exclude_user = perf->exclude_kernel = 0;
	return attr;
}

static void decide_twins(struct kernel *kernel, struct held *held, const struct held *leader,
			 pid_t process)
{
	const struct event_spec *event = &held->event;
	const bool streams = leader ? leader->streams : writes_records(&event->attr);
	bool is_twin =
		needs_claim(held, streams) && is_claimed_by_another(kernel, process, event->cpu);
	struct cpuset mask;

	if (event->task != NO_TASK && (streams || attr_is_sampling(&event->attr))) {
		affinity_get(&kernel->affinities, &kernel->state.online, event->task, &mask);
		is_twin =
			!sees_task(&kernel->host, event, &mask) ||
			(!streams && event->cpu != ANY_CPU && event->cpu != cpuset_next(&mask, 0));
	}
	held->streams = streams;
	held->is_parked = is_twin && streams && !leader;
	held->is_silent |= is_twin && !streams;
	held->is_muted |= is_twin && !streams && event->task == NO_TASK;
}

struct host_call {
	int pid;
	int cpu;
	int group_fd;
	uint64_t flags;
};

static int try_host(struct kernel *kernel, const struct held *held, const struct host_call *call)
{
	union attr attr = host_attr(held);

	if (held->is_parked || held->is_clocked) {
		attr.perf.disabled = 1;
		attr.perf.enable_on_exec = 0;
	}

	int fd = host_open(&attr, call->pid, call->cpu, call->group_fd, call->flags);

	if (!host_denies(fd) || attr.perf.exclude_kernel)
		return fd;
	attr.perf.exclude_kernel = attr.perf.exclude_hv = 1;
	fd = host_open(&attr, call->pid, call->cpu, call->group_fd, call->flags);
	if (fd >= 0 && (!source_is_clock(&held->source) || held->streams))
		kernel_notice(
			kernel,
			"the host's kernel.perf_event_paranoid bars watching its kernel, so counts and samples leave that out");
	return fd == -EINVAL ? -EACCES : fd;
}

/* Nothing may be asked of it that only the host could check or give. */
static bool can_be_clocked(const struct held *held)
{
	const struct generic_id id = { held->source.type, held->source.config.words[0] };

	return !attr_is_sampling(&held->event.attr) &&
	       !(held->event.attr.perf.sample_type &
		 (PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_CALLCHAIN)) &&
	       (is_emulated(held) || (id.type == PERF_TYPE_SOFTWARE && generic_exists(id)));
}

/* With no event from the host, only what follows from time can be told. */
static int open_clocked(struct kernel *kernel, struct held *held, struct verdict *verdict)
{
	const int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	if (fd < 0) {
		refuse(verdict, errno, "pmufs is out of descriptors");
		return -1;
	}
	held->is_clocked = true;
	held->id = ++kernel->last_id;
	if (source_is_clock(&held->source))
		return fd;
	if (is_emulated(held))
		held->source = source_default(&held->event);
	else
		held->is_muted = true;
	return fd;
}

static bool find_source(struct kernel *kernel, struct held *held, struct verdict *verdict)
{
	struct error err;

	if (source_find(&kernel->host, &held->event, &held->source, &err) < 0) {
		if (!is_emulated(held))
			return refuse(verdict, ENOENT, "%s passes to the host, and %s",
				      held->event.pmu->name, err.text);
		kernel_notice(kernel, "%s; events that are counted from it follow a clock instead",
			      err.text);
		held->source = source_default(&held->event);
	}
	if (held->source.is_fixed)
		held->source.factor = 1;
	/* Only the host's software events are sure to sample. */
	if (is_emulated(held) && attr_is_sampling(&held->event.attr) &&
	    held->source.type != PERF_TYPE_SOFTWARE)
		held->source = source_default(&held->event);
	return true;
}

/* Points config1 at our own copy of a probe's name, with a path as the program means it. */
static bool fetch_probe_name(struct source *source, pid_t process, struct buf *name,
			     struct verdict *verdict)
{
	AUTO_BUF struct buf text = { 0 };
	char byte = 1;

	if (!source->is_probe || !source->config.words[1])
		return true;
	while (byte) {
		if (text.size == PATH_MAX)
			return refuse(verdict, E2BIG,
				      "the name that config1 points at is too long");
		if (target_read(process, source->config.words[1] + text.size, &byte, 1) < 0)
			return refuse(verdict, EFAULT,
				      "the name that config1 points at can't be read");
		buf_putc(&text, byte);
	}

	const char *own = startswith(text.data, "/proc/self/");

	if (source->probes_file && *text.data)
		buf_printf(name, "/proc/%d/%s", process,
			   own                 ? ""
			   : *text.data == '/' ? "root"
					       : "cwd/");
	buf_puts(name, own ?: text.data);
	source->config.words[1] = (uintptr_t)name->data;
	return true;
}

static int open_on_host(struct kernel *kernel, struct held *held, const struct host_call *call)
{
	int fd = try_host(kernel, held, call);

	if (fd < 0 && is_emulated(held) && !source_is_clock(&held->source)) {
		const struct source wanted = held->source;
		const int refusal = fd;

		held->source = source_default(&held->event);
		fd = try_host(kernel, held, call);
		if (fd >= 0)
			kernel_notice(
				kernel,
				"the host refuses a count. key's event (%s), so that count follows a clock instead",
				errno_name(-refusal));
		else
			held->source = wanted;
	}
	held->is_hardware =
		type_is_generic(held->source.type) || held->source.type == PERF_TYPE_RAW;
	return fd;
}

int backing_open(struct kernel *kernel, struct held *held, const struct held *leader, int group_fd,
		 pid_t process, int pid, uint64_t flags, struct verdict *verdict)
{
	const struct event_spec *event = &held->event;
	AUTO_BUF struct buf probe_name = { 0 };

	if (!find_source(kernel, held, verdict) ||
	    !fetch_probe_name(&held->source, process, &probe_name, verdict))
		return -1;
	decide_twins(kernel, held, leader, process);

	const bool on_one_cpu = event->cpu != ANY_CPU && (event->task == NO_TASK || held->streams);
	const struct host_call call = { pid,
					on_one_cpu ? host_cpu(&kernel->host, event->cpu) : ANY_CPU,
					group_fd, flags };
	const bool can_clock = can_be_clocked(held);

	if (leader && leader->is_clocked && can_clock) {
		if (!source_is_clock(&held->source))
			kernel_notice(
				kernel,
				"the host counts nothing for a group that follows a clock, so its other software events read 0");
		return open_clocked(kernel, held, verdict);
	}
	held->is_clocked = !leader && !flags && event->task == NO_TASK && !held->streams &&
			   source_is_clock(&held->source) &&
			   kernel->host_clocks >= MOST_HOST_CLOCKS;

	const int fd = leader && leader->is_clocked ? -EACCES : open_on_host(kernel, held, &call);

	if (fd >= 0) {
		ioctl(fd, PERF_EVENT_IOC_ID, &held->id);
		kernel->last_id = MAX(kernel->last_id, held->id + (UINT64_C(1) << 32));
		return fd;
	}
	if (host_denies(fd) && can_clock && !leader) {
		held->was_denied = true;
		held->is_parked = held->streams = false;
		return open_clocked(kernel, held, verdict);
	}
	if (host_denies(fd)) {
		refuse(verdict, EACCES,
		       "the host refuses this event, and a clock can't stand in for it; lower the host's kernel.perf_event_paranoid, or run pmufs as root");
		kernel_notice(kernel, "%s", verdict->why);
	} else {
		refuse(verdict, -fd, "the host's kernel refuses %s",
		       is_emulated(held) ? "the event that backs it" : "it");
	}
	return -1;
}
