/* perf_event_open */
#include <sched.h>
#include <string.h>

#include "base/time.h"
#include "emu/kernel/kernel.h"

struct opening {
	struct kernel *kernel;
	const struct call *call;
	int pid;
	int group_fd;
	struct open_request request;
	struct verdict verdict;
	VEC(const struct event_spec *) members;
	struct held *group; /* group_fd's event. */
	int group_copy;
	int cgroup_copy;
};

static void opening_free(struct opening *o)
{
	free(o->members.at);
	close_fd(&o->group_copy);
	close_fd(&o->cgroup_copy);
}

static bool fetch_attr(struct opening *o)
{
	const uint64_t address = o->call->args[0];
	const uint64_t size_address = address + offsetof(struct perf_event_attr, size);
	const uint32_t own_size = (uint32_t)o->kernel->machine->attr_size;
	AUTO_FREE uint8_t *bytes = xcalloc(attr_size_limit(), 1);
	uint32_t size = 0;
	int r = call_read_memory(o->kernel, o->call, size_address, &size, sizeof(size));

	size = size ?: ATTR_SIZE_MIN;
	if (r == 0 && size >= ATTR_SIZE_MIN && size <= attr_size_limit())
		r = call_read_memory(o->kernel, o->call, address, bytes, size);
	if (r < 0)
		return refuse(&o->verdict, -r,
			      r == -EFAULT ? "the attr can't be read"
					   : "pmufs may not read this process's memory");
	memcpy(o->request.attr.bytes, bytes, sizeof(o->request.attr));
	if (check_attr_size(o->kernel->machine, bytes, size, &o->verdict))
		return true;
	call_write_memory(o->kernel, o->call, size_address, &own_size, sizeof(own_size));
	return false;
}

/* A copy of an event may lie anywhere, so every event is a candidate here. */
static struct held *search_everywhere(struct opening *o)
{
	struct kernel *kernel = o->kernel;

	o->group_copy = target_copy_fd(&kernel->targets, o->call->thread, o->group_fd);
	VEC_EACH(held, &kernel->events)
		if (o->group_copy >= 0 && watch_is(&(*held)->watch, o->group_copy))
			return *held;
	return NULL;
}

static void find_group(struct opening *o)
{
	struct open_request *request = &o->request;

	if (o->group_fd == -1)
		return;
	o->group = held_identify(o->kernel, o->call->thread, o->group_fd, &o->group_copy)
			   ?: search_everywhere(o);
	request->group = GROUP_BAD_FD;
	if (!o->group)
		return;
	group_reap(o->kernel, o->group);
	request->group = o->group->leader == o->group ? GROUP_OF_LEADER : GROUP_OF_SIBLING;
	VEC_PUSH(&o->members, &o->group->event);
	for (size_t i = 1; i < o->group->members.n; i++)
		VEC_PUSH(&o->members, &o->group->members.at[i]->event);
	request->members = o->members.at;
	request->member_count = o->members.n;
}

static void find_task(struct opening *o)
{
	struct open_request *request = &o->request;

	request->task = NO_TASK;
	request->lacks_cgroup = o->pid == -1;
	if (o->pid == -1 || (request->flags & PERF_FLAG_PID_CGROUP))
		return;
	request->task = call_task(o->kernel, o->call, o->pid);
	request->task_is_missing = request->task < 0;
	if (request->task_is_missing)
		request->task = o->pid;
}

static bool judge_faults(struct opening *o)
{
	struct kernel *kernel = o->kernel;
	const struct event_spec *event = &o->verdict.event;
	const struct driver *driver = &event->pmu->def->driver;
	const struct rule *fault = NULL;

	if (driver->exclusive && domain_has_overlap(kernel, event))
		return refuse(&o->verdict, EBUSY, "%s takes one event at a time, and has one",
			      event->pmu->name);
	VEC_EACH(rule, &driver->rules[RULE_FAULT_OPEN]) {
		if (!match_holds(&rule->match, &o->verdict.subject))
			continue;

		uint64_t *matched = map_get_bytes(&kernel->faults, rule, sizeof(*rule))
					    ?: arena_alloc(&kernel->arena, 1, sizeof(*matched));

		map_put_bytes(&kernel->faults, rule, sizeof(*rule), matched);
		if (++*matched == rule->nth || !rule->nth)
			fault = fault ?: rule;
	}
	return !fault || refuse(&o->verdict, fault->error, "a fault staged on %s: %s",
				event->pmu->name, *fault->why ? fault->why : fault->text);
}

static int open_backing(struct opening *o, struct held *held, const struct held *leader,
			pid_t process)
{
	const struct open_request *request = &o->request;
	int pid = request->task;

	if (request->flags & PERF_FLAG_PID_CGROUP) {
		pid = o->cgroup_copy = target_copy_fd(&o->kernel->targets, o->call->thread, o->pid);
		if (pid < 0) {
			refuse(&o->verdict, EBADF, "pid is not the descriptor of a cgroup");
			return -1;
		}
	}
	return backing_open(o->kernel, held, leader, o->group_copy, process, pid,
			    request->flags & ~(uint64_t)PERF_FLAG_FD_CLOEXEC, &o->verdict);
}

static int current_cpu(struct kernel *kernel, const struct event_spec *event)
{
	struct cpuset mask;

	if (event->task == NO_TASK)
		return event->cpu;
	affinity_get(&kernel->affinities, &kernel->state.online, event->task, &mask);
	return cpuset_next(&mask, 0);
}

/* Nothing is entered in the tables until the caller has its descriptor. */
static int deliver(struct opening *o)
{
	struct kernel *kernel = o->kernel;
	const struct driver *driver = &o->verdict.event.pmu->def->driver;
	const struct target *target = target_find(&kernel->targets, o->call->thread);
	const pid_t process = target ? target->lineage.process : o->call->thread;
	struct held *leader = joins_group(&o->request) ? o->group : NULL;
	AUTO_FREE struct held *held = xcalloc(1, sizeof(*held));

	held->event = o->verdict.event;
	held->is_muted = driver_find_rule(driver, RULE_FAULT_ZERO, &o->verdict.subject);
	held->is_silent = driver_find_rule(driver, RULE_FAULT_NO_SAMPLES, &o->verdict.subject);
	held->clock_mark = monotonic_ns();

	/* Once the caller has its answer, the task may run and be gone at any time. */
	const int cpu = current_cpu(kernel, &held->event);
	AUTO_FD int fd = open_backing(o, held, leader, process);

	if (fd < 0)
		return -o->verdict.error;

	const int number = watch_start(&kernel->watcher, fd, &held->watch)
				   ?: call_return_fd(kernel, o->call, fd, 0,
						     o->request.flags & PERF_FLAG_FD_CLOEXEC);

	if (number < 0) {
		watch_end(&kernel->watcher, &held->watch);
		refuse(&o->verdict, -number,
		       "no descriptor from %d up is to be had; raise RLIMIT_NOFILE", kernel->floor);
		return number;
	}
	if (!driver->host && (held->event.attr.perf.sample_type & PERF_SAMPLE_READ))
		kernel_notice(
			kernel,
			"counts inside samples (PERF_SAMPLE_READ) are the host's, not scaled to the machine");
	held_add(kernel, held, leader, cpu);
	held_seen_at(kernel, held, o->call->thread, number);
	backing_claim(kernel, TAKE(held), process);
	return number;
}

static void report(const struct opening *o, int result)
{
	const struct observer *observer = &o->kernel->observer;
	const struct pmu *pmu = o->verdict.event.pmu;
	const struct open_record record = {
		.attr = &o->request.attr,
		.pmu = pmu,
		.config = pmu ? o->verdict.event.config : attr_config(&o->request.attr),
		.caller = o->call->thread,
		.pid = o->pid,
		.cpu = o->request.cpu,
		.group_fd = o->group_fd,
		.flags = o->request.flags,
		.result = result,
		.why = result < 0 ? o->verdict.why : "",
		.is_synthetic = result >= 0 && pmu && !pmu->def->driver.host,
	};

	if (observer->opened)
		observer->opened(observer->data, &record);
}

int64_t call_open(struct kernel *kernel, const struct call *call)
{
	AUTO(opening_free)
	struct opening o = {
		.kernel = kernel,
		.call = call,
		.pid = (int)call->args[1],
		.group_fd = (int)call->args[3],
		.request = { .cpu = (int)call->args[2],
			     .flags = call->args[4],
			     .unprivileged = kernel->unprivileged },
		.group_copy = -1,
		.cgroup_copy = -1,
	};
	bool passed = check_open_flags(o.request.flags, &o.verdict) && fetch_attr(&o);

	held_sweep(kernel);
	if (passed) {
		find_task(&o);
		find_group(&o);
		o.request.max_sample_rate = o.request.attr.perf.freq ? host_max_sample_rate() : 0;
		passed = check_open(&kernel->state, &o.request, &o.verdict) && judge_faults(&o);
	}

	const int result = passed ? deliver(&o) : -o.verdict.error;

	/* The caller was interrupted or killed, and never learns of this attempt. */
	if (passed && result == -ENOENT && !call_is_pending(kernel, call))
		return REPLY_SENT;
	report(&o, result);
	return result < 0 ? result : REPLY_SENT;
}
