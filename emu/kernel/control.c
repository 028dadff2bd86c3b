#include "emu/kernel/control.h"

#include <sys/ioctl.h>

#include "emu/kernel/count.h"
#include "emu/kernel/host_request.h"

/* A newly enabled group gets its first share for all that it counts until then. */
static void prepare_to_start(struct open_event *leader, uint64_t now)
{
	VEC_EACH(member, &leader->members) {
		if (count_has_shares(*member))
			count_settle(*member, now);
		count_forget_shares(*member);
	}
}

static int follow_switches(struct open_event *event, uint64_t now)
{
	sampler_follow_switches(event, now);
	return count_follow_switches(event, now);
}

static void set_switch(struct open_event *event, bool enable)
{
	/* The ioctl reaches the children's copies too. */
	if (event->exec == EXEC_IN_CHILD)
		event->exec = EXEC_AWAITED;
	if (event->state == EVENT_FAILED && !(enable && event->spec.attr.perf.pinned))
		return;
	event_set_state(event, enable ? EVENT_ON : EVENT_OFF);
}

int control_switch(struct kernel *kernel, struct open_event *event, bool enable, bool whole_group)
{
	kernel_reap_group(kernel, event);
	/* What it has counted so far needs a share, before it leaves the schedule. */
	if (!enable && event_is_on(event->leader) && !count_has_shares(event->leader))
		kernel_refresh(kernel, event->leader->context, event);

	struct open_event *leader = event->leader;
	const uint64_t now = kernel_now(kernel);
	int result = 0;

	if (enable && !event_is_on(leader) && (whole_group || event == leader))
		prepare_to_start(leader, now);
	VEC_EACH(member, &leader->members)
		if (whole_group || *member == event)
			set_switch(*member, enable);
	VEC_EACH(member, &leader->members) {
		if (!whole_group && *member != event && event != leader)
			continue;

		const int r = follow_switches(*member, now);

		if (*member == event)
			result = r;
	}
	context_touch(leader->context, now);
	return result;
}

static void reset(struct kernel *kernel, struct open_event *event, bool whole_group)
{
	kernel_reap_group(kernel, event);
	/* The times go on, so what has passed of them needs its share. */
	if (event_is_on(event->leader) && !count_has_shares(event->leader))
		kernel_refresh(kernel, event->leader->context, event);

	const uint64_t now = kernel_now(kernel);

	VEC_EACH(member, &event->leader->members)
		if (whole_group || *member == event)
			count_reset(*member, now);
}

static int refresh(struct kernel *kernel, struct open_event *event, int overflows)
{
	if (event->spec.attr.perf.inherit || !attr_is_sampling(&event->spec.attr))
		return -EINVAL;
	if (event->records == RECORDS_BY_PMUFS)
		event->overflows_left =
			(int)MIN((int64_t)event->overflows_left + overflows, INT32_MAX);
	/* The host's REFRESH also enables, so it must come first, and not for an alias. */
	if (event->records == RECORDS_BY_HOST && !event->is_alias) {
		const int r = count_ioctl(event, PERF_EVENT_IOC_REFRESH, (uint64_t)overflows);

		if (r < 0)
			return r;
	}
	return control_switch(kernel, event, true, false);
}

int control_command(struct kernel *kernel, struct open_event *event, unsigned int command,
		    uint64_t argument)
{
	const bool whole_group = argument & PERF_IOC_FLAG_GROUP;

	switch (command) {
	case PERF_EVENT_IOC_ENABLE:
		return control_switch(kernel, event, true, whole_group);
	case PERF_EVENT_IOC_DISABLE:
		return control_switch(kernel, event, false, whole_group);
	case PERF_EVENT_IOC_RESET:
		reset(kernel, event, whole_group);
		return 0;
	case PERF_EVENT_IOC_REFRESH:
		return refresh(kernel, event, (int)argument);
	default:
		return -ENOTTY;
	}
}

int control_set_period(struct open_event *event, uint64_t period)
{
	struct perf_event_attr *attr = &event->spec.attr.perf;
	struct backing *backing = sampler_backing(event);

	if (!attr_is_sampling(&event->spec.attr) || period == 0 || period >> 63)
		return -EINVAL;
	if (attr->freq && event_is_emulated(event) && period > host_max_sample_rate())
		return -EINVAL;
	if (!backing)
		backing = count_backing(event);

	uint64_t of_host = host_new_period(event, period);
	const int r = backing_ioctl(backing, PERF_EVENT_IOC_PERIOD, (uintptr_t)&of_host);

	if (r == 0)
		attr->sample_period = period;
	return r;
}

int control_forward(struct open_event *event, unsigned int command, uint64_t argument)
{
	if (sampler_backing(event) && !sampler_is_borrowed(event)) {
		const int r = backing_ioctl(sampler_backing(event), command, argument);

		if (r < 0)
			return r;
	}
	return count_ioctl(event, command, argument);
}

int control_set_filter(struct open_event *event, const char *filter)
{
	const int r = control_forward(event, PERF_EVENT_IOC_SET_FILTER, (uintptr_t)filter);

	if (r < 0)
		return r;
	free(event->filter);
	event->filter = xstrdup(filter);
	return 0;
}

void control_switch_owned(struct kernel *kernel, pid_t thread, bool enable)
{
	const struct task *owner = tasks_get(kernel->tasks, thread);
	AUTO_VEC struct event_ids ids = { 0 };

	/* By id, since switching one event may close another. */
	VEC_EACH(event, &kernel->all_events)
		if ((*event)->owner == owner)
			VEC_PUSH(&ids, (*event)->id);
	VEC_EACH(id, &ids) {
		struct open_event *event = kernel_find_event(kernel, *id);

		if (event)
			control_switch(kernel, event, enable, false);
	}
}

/* Says whether the exec has changed the event's switch. */
static bool apply_exec(struct open_event *event, const struct task *task)
{
	if (task != event->task) {
		if (event->exec != EXEC_AWAITED || event->state != EVENT_OFF)
			return false;
		event->exec = EXEC_IN_CHILD;
		return true;
	}
	if (event->spec.attr.perf.remove_on_exec) {
		event_set_state(event, EVENT_OFF);
		return true;
	}
	if (event->exec == EXEC_IGNORED)
		return false;
	event->exec = EXEC_IGNORED;
	if (event->state == EVENT_OFF)
		event_set_state(event, EVENT_ON);
	return true;
}

void control_exec(struct task *task, uint64_t time)
{
	AUTO_VEC struct event_list leaders = { 0 };

	VEC_EACH(cohort, &task->cohorts) {
		struct open_event *event = cohort_event(*cohort);

		if (!apply_exec(event, task))
			continue;
		context_touch(event->leader->context, time);
		if (task == event->task)
			VEC_PUSH(&leaders, event->leader);
	}
	/* The host has started most backings by itself, but not a clock's or an alias's. */
	VEC_EACH(leader, &leaders)
		VEC_EACH(member, &(*leader)->members)
			follow_switches(*member, time);
}
