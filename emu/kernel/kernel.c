#include "emu/kernel/kernel.h"

#include "emu/backing/host_event.h"
#include "emu/kernel/count.h"

/* An event that passes through has the host's id, and the host counts up from 1. */
#define FIRST_OWN_ID (UINT64_C(1) << 30)

struct kernel *kernel_new(const struct machine *machine, struct host *host,
			  const struct record_sink *sink)
{
	struct kernel *kernel = xcalloc(1, sizeof(*kernel));

	kernel->state = machine_state_at_boot(machine);
	kernel->host = host;
	kernel->tasks = tasks_new(host, &kernel->state.online);
	kernel->contexts = contexts_new(&kernel->state);
	kernel->claims = cpu_claims_new(host, kernel->tasks);
	kernel->samplers = samplers_new(machine, host, kernel->tasks, kernel->claims, sink);
	kernel->load = cpu_load_new(host, kernel->tasks, machine->topology.cpu_limit);
	kernel->last_id = FIRST_OWN_ID;
	return kernel;
}

void kernel_free(struct kernel *kernel)
{
	while (kernel->all_events.n > 0)
		kernel_close_event(kernel, kernel->all_events.at[kernel->all_events.n - 1]);
	VEC_EACH(poll, &kernel->exec_polls)
		task_release(poll->task);
	cpu_load_free(kernel->load);
	samplers_free(kernel->samplers);
	cpu_claims_free(kernel->claims);
	contexts_free(kernel->contexts);
	tasks_free(kernel->tasks);
	free(kernel->exec_polls.at);
	free(kernel->all_events.at);
	free(kernel->passing_through.at);
	map_free(&kernel->events);
	map_free(&kernel->fault_counts);
	arena_free(&kernel->arena);
	machine_state_free(&kernel->state);
	free(kernel);
}

uint64_t kernel_now(const struct kernel *kernel)
{
	return kernel->host->ops->now();
}

struct open_event *kernel_find_event(const struct kernel *kernel, uint64_t id)
{
	return map_get_bytes(&kernel->events, &id, sizeof(id));
}

void kernel_add_event(struct kernel *kernel, struct open_event *event)
{
	map_put_bytes(&kernel->events, &event->id, sizeof(event->id), event);
	VEC_PUSH(&kernel->all_events, event);
	contexts_place(kernel->contexts, event->leader, kernel_now(kernel));
}

/* An event that needed its leader can never count again. */
static bool needs_leader(const struct open_event *event)
{
	const struct subject subject = { .attr = &event->spec.attr, .config = event->spec.config };

	VEC_EACH(rule, &event->spec.pmu->def->driver.rules[RULE_NEEDS])
		if (rule->needs_leader && match_holds(&rule->match, &subject))
			return true;
	return false;
}

static void make_leader(struct kernel *kernel, struct open_event *sibling, uint64_t now)
{
	count_settle(sibling, now);
	count_forget_shares(sibling);
	sibling->leader = sibling;
	sibling->position = 0;
	VEC_PUSH(&sibling->members, sibling);
	if (needs_leader(sibling))
		event_set_state(sibling, EVENT_FAILED);
	count_follow_switches(sibling, now);
	sampler_follow_switches(sibling, now);
	contexts_place(kernel->contexts, sibling, now);
}

static void leave_group(struct kernel *kernel, struct open_event *event, uint64_t now)
{
	struct open_event *leader = event->leader;

	if (leader != event) {
		VEC_REMOVE(&leader->members, event);
		context_touch(leader->context, now);
		return;
	}
	/* What the siblings have counted so far needs its share, before the group falls apart. */
	if (event->members.n > 1 && context_is_stale(event->context))
		context_update(event->context, now);
	if (event->context)
		context_leave(event, now);
	for (size_t i = 1; i < event->members.n; i++)
		make_leader(kernel, event->members.at[i], now);
}

void kernel_close_event(struct kernel *kernel, struct open_event *event)
{
	const uint64_t now = kernel_now(kernel);

	if (kernel_find_event(kernel, event->id) == event) {
		map_remove_bytes(&kernel->events, &event->id, sizeof(event->id));
		VEC_REMOVE(&kernel->all_events, event);
	}
	if (event->count && host_event_was_given_away(count_backing(event)))
		VEC_REMOVE(&kernel->passing_through, event);
	leave_group(kernel, event, now);
	samplers_leave(kernel->samplers, event, now);
	cpu_claims_leave(kernel->claims, event, now);
	count_free(event);
	task_release(event->task);
	task_release(event->owner);
	if (event->cgroup_fd >= 0)
		kernel->host->ops->close(event->cgroup_fd);
	free(event->members.at);
	free(event->probe_name);
	free(event->filter);
	free(event);
}

int kernel_pass_through(struct kernel *kernel, struct open_event *event)
{
	const bool is_listed = host_event_was_given_away(count_backing(event));
	const int fd = host_event_give_away(count_backing(event));

	if (fd >= 0 && !is_listed)
		VEC_PUSH(&kernel->passing_through, event);
	return fd;
}

static bool reap_one(struct kernel *kernel, struct open_event *event,
		     const struct open_event *spared)
{
	if (event == spared || !host_event_is_closed(count_backing(event)))
		return false;
	kernel_close_event(kernel, event);
	return true;
}

/* Drops our descriptor and our mapping of an event that the program has too. */
static void let_go(struct kernel *kernel, struct open_event *event)
{
	samplers_leave(kernel->samplers, event, kernel_now(kernel));
	if (backing_kind(count_backing(event)) == BACKING_HOST_EVENT)
		kernel->host->ops->close(kernel_pass_through(kernel, event));
}

void kernel_release_stand_in(struct kernel *kernel, struct open_event *event)
{
	for (size_t i = 0; event->has_ring && i < kernel->passing_through.n; i++)
		if (kernel->passing_through.at[i]->output_id == event->id)
			let_go(kernel, kernel->passing_through.at[i]);
	if (!host_event_was_given_away(count_backing(event))) {
		kernel_close_event(kernel, event);
		return;
	}
	let_go(kernel, event);
	reap_one(kernel, event, NULL);
}

void kernel_reap(struct kernel *kernel, size_t most, const struct open_event *spared)
{
	struct event_list *events = &kernel->passing_through;

	for (size_t left = MIN(most, events->n); left > 0; left--) {
		kernel->next_to_check %= events->n;
		if (!reap_one(kernel, events->at[kernel->next_to_check], spared))
			kernel->next_to_check++;
	}
}

static void reap_members(struct kernel *kernel, struct open_event *leader,
			 const struct open_event *spared)
{
	/* Backwards, since the leader comes first and takes the list with it. */
	for (size_t i = leader->members.n; i > 0; i--)
		reap_one(kernel, leader->members.at[i - 1], spared);
}

void kernel_reap_group(struct kernel *kernel, const struct open_event *event)
{
	reap_members(kernel, event->leader, event);
}

void kernel_refresh(struct kernel *kernel, struct pmu_context *context,
		    const struct open_event *spared)
{
	AUTO_VEC struct event_list rivals = { 0 };

	if (!context_is_stale(context))
		return;
	if (kernel->passing_through.n > 0)
		context_list_rivals(context, &rivals);
	VEC_EACH(leader, &rivals)
		reap_members(kernel, *leader, spared);
	context_update(context, kernel_now(kernel));
}

ssize_t kernel_read(struct kernel *kernel, struct open_event *event, uint64_t *words, size_t room)
{
	const uint64_t format = event->spec.attr.perf.read_format;
	const struct event_list alone = { .at = &event, .n = 1 };
	const struct event_list *members = &alone;

	/* Not at the open: perf tries out CPU-wide events that it never reads. */
	if (event->was_denied && !kernel->host->usage)
		notice_once(
			&kernel->host->notices,
			"the host refuses events (kernel.perf_event_paranoid), so counts follow the wall clock, and software events other than clocks are not counted");
	else if (event->count_mode == COUNT_UNKNOWN && !kernel->host->notices.losses_were_told)
		notice_once(
			&kernel->host->notices,
			"the host opens no events here, so of a whole CPU's software events only the clocks are counted");
	if (format & PERF_FORMAT_GROUP)
		kernel_reap_group(kernel, event);
	else
		reap_one(kernel, event->leader, event);
	kernel_refresh(kernel, event->leader->context, event);
	if (event->state == EVENT_FAILED)
		return 0;
	if (format & PERF_FORMAT_GROUP)
		members = &event->leader->members;

	const size_t size = read_size(format, members->n);
	const uint64_t now = kernel_now(kernel);

	if (room < size)
		return -ENOSPC;
	VEC_EACH(member, members)
		count_settle(*member, now);
	for (size_t i = 0; i < members->n; i++) {
		const struct read_values values = count_values(members->at[i]);

		read_format_put(format, words, i, members->n, &values);
	}
	return (ssize_t)size;
}
