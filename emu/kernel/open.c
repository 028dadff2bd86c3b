#include "emu/kernel/open.h"

#include "emu/backing/backing_open.h"
#include "emu/backing/clock.h"
#include "emu/backing/host_event.h"
#include "emu/kernel/count.h"
#include "emu/kernel/host_request.h"
#include "emu/kernel/output.h"
#include "emu/kernel/record_path.h"

enum {
	/* More than one, so that a program which only opens and closes leaves no pile behind. */
	CLOSE_CHECKS_AN_OPEN = 2
};

enum probe_target open_probe_target(struct kernel *kernel, const union attr *attr)
{
	const struct pmu *pmu = machine_find_type(kernel->state.machine, attr->perf.type);
	const struct config config = attr_config(attr);
	struct count_source source;
	struct error ignored;

	if (!pmu || !pmu->def->driver.host || attr->perf.config1 == 0)
		return PROBE_NOTHING;
	if (count_source_find(kernel->host, pmu, &config, true, &source, &ignored) < 0)
		return PROBE_NOTHING;
	return source.probe;
}

static bool check_request(struct kernel *kernel, const struct open_call *call,
			  const struct open_event *group, struct open_request *request,
			  struct verdict *verdict)
{
	AUTO_VEC VEC(const struct event_spec *) members = { 0 };

	*request = (struct open_request){ .attr = call->attr,
					  .task = call->task,
					  .cpu = call->cpu,
					  .flags = call->flags,
					  .lacks_cgroup = call->lacks_cgroup,
					  .task_is_missing = call->task_is_missing,
					  .unprivileged = kernel->applies_paranoid };
	if (call->attr.perf.freq)
		request->max_sample_rate = host_max_sample_rate();
	if (call->has_group_fd)
		request->group = GROUP_BAD_FD;
	if (group) {
		request->group = group->leader == group ? GROUP_OF_LEADER : GROUP_OF_SIBLING;
		VEC_PUSH(&members, &group->spec);
		for (size_t i = 1; i < group->members.n; i++)
			VEC_PUSH(&members, &group->members.at[i]->spec);
		request->members = members.at;
		request->member_count = members.n;
	}
	return check_open(&kernel->state, request, verdict);
}

static bool check_exclusive(struct kernel *kernel, const struct open_event *group,
			    struct verdict *verdict)
{
	const struct event_spec *spec = &verdict->event;

	if (!spec->pmu->def->driver.exclusive || !contexts_have_overlap(kernel->contexts, spec))
		return true;
	kernel_reap(kernel, SIZE_MAX, group);
	if (!contexts_have_overlap(kernel->contexts, spec))
		return true;
	return refuse(verdict, EBUSY, "%s takes one event at a time, and has one", spec->pmu->name);
}

/* Counts an open that a rule matches. A rule is one line of a profile, whatever PMUs it is on. */
static uint64_t count_match(struct kernel *kernel, const struct rule *rule)
{
	AUTO_FREE char *line =
		xasprintf("%s:%u:%s", rule->where.file, rule->where.line, rule->text);
	uint64_t *matches = map_get(&kernel->fault_counts, line);

	if (!matches) {
		matches = arena_alloc(&kernel->arena, 1, sizeof(*matches));
		map_put(&kernel->fault_counts, arena_strdup(&kernel->arena, line), matches);
	}
	return ++*matches;
}

static bool check_staged_faults(struct kernel *kernel, struct verdict *verdict)
{
	const struct pmu *pmu = verdict->event.pmu;
	const struct rule *fault = NULL;

	VEC_EACH(rule, &pmu->def->driver.rules[RULE_FAULT_OPEN]) {
		if (!match_holds(&rule->match, &verdict->subject))
			continue;

		const bool strikes = rule->nth == 0 || count_match(kernel, rule) == rule->nth;

		if (strikes && !fault)
			fault = rule;
	}
	if (!fault)
		return true;
	return refuse(verdict, fault->error, "a fault staged on %s: %s", pmu->name,
		      *fault->why ? fault->why : fault->text);
}

static struct open_event *new_event(struct open_call *call, const struct verdict *verdict,
				    struct open_event *leader)
{
	const struct driver *driver = &verdict->event.pmu->def->driver;
	struct open_event *event = xcalloc(1, sizeof(*event));

	event->spec = verdict->event;
	event->state = call->attr.perf.disabled ? EVENT_OFF : EVENT_ON;
	if (call->attr.perf.enable_on_exec && call->task != NO_TASK)
		event->exec = EXEC_AWAITED;
	if (driver_find_rule(driver, RULE_FAULT_ZERO, &verdict->subject))
		event->count_mode = COUNT_ZERO;
	event->never_samples = driver_find_rule(driver, RULE_FAULT_NO_SAMPLES, &verdict->subject);
	event->payload = payload_plan_of(verdict);
	event->cgroup_fd = TAKE_FD(call->cgroup_fd);
	if (call->probe_name)
		event->probe_name = xstrdup(call->probe_name);
	event->leader = event;
	if (leader) {
		event->leader = leader;
		event->position = ++leader->joined;
		event->in_host_group = leader->records == RECORDS_BY_HOST;
	}
	VEC_PUSH(&event->leader->members, event);
	return event;
}

static bool find_targets(struct kernel *kernel, const struct open_call *call,
			 struct open_event *event, struct verdict *verdict)
{
	if (call->probe_error)
		return refuse(verdict, call->probe_error,
			      "the name that config1 points at can't be read, or is too long");
	if ((call->flags & PERF_FLAG_PID_CGROUP) && event->cgroup_fd < 0)
		return refuse(verdict, EBADF, "pid is not the descriptor of a cgroup");
	event->owner = task_hold(tasks_get(kernel->tasks, call->caller));
	if (call->task == call->caller)
		event->task = task_hold(event->owner);
	else if (call->task != NO_TASK)
		event->task = task_hold(tasks_get(kernel->tasks, call->task));
	if (!event->owner || (call->task != NO_TASK && !event->task))
		return refuse(verdict, ESRCH, "there is no task %d", call->task);
	return true;
}

static struct count_source default_source(const struct open_event *event)
{
	return count_source_on_clock(event->spec.pmu, &event->spec.config, event->task != NULL);
}

static bool find_source(struct kernel *kernel, struct open_event *event, struct verdict *verdict)
{
	const struct event_spec *spec = &event->spec;
	struct error err;

	if (count_source_find(kernel->host, spec->pmu, &spec->config, event->task != NULL,
			      &event->source, &err) < 0) {
		if (!event_is_emulated(event))
			return refuse(verdict, ENOENT, "%s passes to the host, and %s",
				      spec->pmu->name, err.text);
		notice_once(&kernel->host->notices,
			    "%s; events that are counted from it follow a clock instead", err.text);
		event->source = default_source(event);
	}
	/* Only the host's software events are sure to sample. */
	if (event_is_emulated(event) && attr_is_sampling(&spec->attr) &&
	    event->source.type != PERF_TYPE_SOFTWARE)
		event->source = default_source(event);
	return true;
}

/* It must come before the host's event, which would otherwise be inherited by unknown tasks. */
static void follow_task(struct kernel *kernel, const struct open_event *event)
{
	const struct perf_event_attr *attr = &event->spec.attr.perf;
	const bool minds_exec = attr->enable_on_exec || attr->remove_on_exec;

	if (!event->task || (!attr->inherit && !minds_exec))
		return;
	tasks_follow(kernel->tasks, event->task);
	if (!minds_exec || event->task->state == TASK_FOLLOWED)
		return;
	VEC_EACH(poll, &kernel->exec_polls)
		if (poll->task == event->task)
			return;

	const struct exec_poll poll = {
		.task = task_hold(event->task),
		.program_stamp = kernel->host->ops->program_stamp(event->task->id),
		.checked_at = kernel_now(kernel),
	};

	VEC_PUSH(&kernel->exec_polls, poll);
}

static int ask_host(struct kernel *kernel, const struct open_event *event, struct backing **ret)
{
	struct backing_request request = host_request_to_count(kernel->host, event);

	if (event_can_pass_through(event)) {
		request.attr.perf.read_format = event->spec.attr.perf.read_format;
		request.needs_host_event = true;
	}
	if (event->in_host_group) {
		request.leader = count_backing(event->leader);
		if (event->state == EVENT_ON)
			request.start = BACKING_RUNNING;
	}
	return backing_open(kernel->host, &request, ret);
}

static int ask_host_for_clock(struct kernel *kernel, struct open_event *event, int refusal,
			      struct backing **ret)
{
	event->source = default_source(event);

	const int r = ask_host(kernel, event, ret);

	if (r == 0)
		notice_once(
			&kernel->host->notices,
			"the host refuses an event that the profile counts from (%s), so that count is synthetic: it follows a clock instead",
			errno_name(-refusal));
	return r;
}

/* Nothing may be asked of it that only the host could check or give. */
static bool wall_clock_will_do(const struct open_event *event)
{
	const struct generic_id id = { .type = event->source.type,
				       .config = event->source.config.words[0] };
	const uint64_t stacks = PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_CALLCHAIN;

	if (attr_is_sampling(&event->spec.attr) || (event->spec.attr.perf.sample_type & stacks) ||
	    event->in_host_group)
		return false;
	return event_is_emulated(event) || (id.type == PERF_TYPE_SOFTWARE && generic_exists(id));
}

/* With no event from the host, only what follows from time can be told. */
static struct backing *fall_back_on_wall_clock(struct kernel *kernel, struct open_event *event)
{
	event->was_denied = true;
	event->records = RECORDS_NONE;
	if (!count_source_is_clock(&event->source))
		event->count_mode = COUNT_UNKNOWN;
	return clock_open_wall(kernel->host, event_start(event));
}

static bool refuse_as_host(struct kernel *kernel, const struct open_event *event, int result,
			   struct verdict *verdict)
{
	if (!host_denies(result))
		return refuse(verdict, -result, "the host's kernel refuses %s",
			      event_is_emulated(event) ? "the event that backs it" : "it");
	if (kernel->host->usage)
		refuse(verdict, EACCES,
		       "samples, tracepoints, probes and breakpoints need events of the host, which opens none here (Docker: --cap-add PERFMON --cap-add SYS_PTRACE)");
	else
		refuse(verdict, EACCES,
		       "the host refuses this event, and a clock can't stand in for it; lower the host's kernel.perf_event_paranoid, or run pmufs as root");
	if (!kernel->host->usage || !kernel->host->notices.losses_were_told)
		notice_once(&kernel->host->notices, "%s", verdict->why);
	return false;
}

/* A core counts only while it is awake, whereas the host's clock of a CPU never stops. */
static struct backing *follow_load(struct kernel *kernel, struct open_event *event,
				   struct backing *clock)
{
	if (event->task || backing_kind(clock) != BACKING_CLOCK ||
	    event->source.origin != RATE_FROM_WORKLOAD ||
	    !event->spec.pmu->def->driver.takes_generic)
		return clock;

	struct backing *load = cpu_load_open(kernel->load, event->spec.cpu, event_start(event));

	if (!load)
		return clock;
	backing_free(clock);
	event->shows_load = true;
	return load;
}

static bool open_backings(struct kernel *kernel, struct open_event *event, struct verdict *verdict)
{
	struct backing *backing;
	int r = ask_host(kernel, event, &backing);

	if (r < 0 && event_is_emulated(event) && !count_source_is_clock(&event->source))
		r = ask_host_for_clock(kernel, event, r, &backing);
	if (host_denies(r) && wall_clock_will_do(event))
		backing = fall_back_on_wall_clock(kernel, event);
	else if (r < 0)
		return refuse_as_host(kernel, event, r, verdict);
	if (!event->task && !backing_can_watch_cpus(kernel->host))
		event->was_denied = true;
	count_start(event, follow_load(kernel, event, backing));

	r = samplers_enter(kernel->samplers, event);
	if (host_denies(r) && wall_clock_will_do(event))
		event->records = RECORDS_NONE;
	else if (r < 0)
		return refuse_as_host(kernel, event, r, verdict);
	return true;
}

bool open_passes_through(const struct open_event *event)
{
	return backing_kind(count_backing(event)) != BACKING_CLOCK && event_can_pass_through(event);
}

static bool set_up(struct kernel *kernel, const struct open_call *call, struct open_event *event,
		   struct verdict *verdict)
{
	if (!find_targets(kernel, call, event, verdict) || !find_source(kernel, event, verdict))
		return false;
	event->records = record_path_choose(kernel, event);
	if (!record_path_check_payload(kernel, event, verdict))
		return false;
	cpu_claims_enter(kernel->claims, event);
	follow_task(kernel, event);
	if (!open_backings(kernel, event, verdict))
		return false;

	/* The host's reads and records show the host's id. */
	if (open_passes_through(event) || event->in_host_group)
		event->id = host_event_id(count_backing(event));
	else
		event->id = ++kernel->last_id;
	event->shown_id = event->id;
	kernel_add_event(kernel, event);
	return true;
}

static bool set_output(struct kernel *kernel, struct open_event *event, struct open_event *output,
		       struct verdict *verdict)
{
	const int r = output_set(kernel, event, output);

	if (r < 0)
		return refuse(verdict, -r, "group_fd has no ring that this event can write to");
	return true;
}

struct open_event *open_event(struct kernel *kernel, struct open_call *call,
			      struct verdict *verdict)
{
	struct open_event *group = kernel_find_event(kernel, call->group_id);
	struct open_request request;

	kernel_reap(kernel, CLOSE_CHECKS_AN_OPEN, group);
	if (group)
		kernel_reap_group(kernel, group);
	if (!check_request(kernel, call, group, &request, verdict)) {
		call->was_crowded_out = group != NULL;
		return NULL;
	}
	call->was_crowded_out = !check_exclusive(kernel, group, verdict);
	if (call->was_crowded_out || !check_staged_faults(kernel, verdict))
		return NULL;

	struct open_event *event = new_event(call, verdict, joins_group(&request) ? group : NULL);
	bool is_open = set_up(kernel, call, event, verdict);

	if (is_open && group && (call->flags & PERF_FLAG_FD_OUTPUT))
		is_open = set_output(kernel, event, group, verdict);
	if (!is_open) {
		kernel_close_event(kernel, event);
		return NULL;
	}
	return event;
}
