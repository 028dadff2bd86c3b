#include "emu/kernel/event.h"

bool event_is_emulated(const struct open_event *event)
{
	return !event->spec.pmu->def->driver.host;
}

bool event_is_on(const struct open_event *event)
{
	return event->state == EVENT_ON ||
	       (event->state == EVENT_OFF && event->exec == EXEC_IN_CHILD);
}

static enum backing_start own_start(const struct open_event *event)
{
	if (event->state == EVENT_ON)
		return BACKING_RUNNING;
	if (event->state == EVENT_OFF && event->exec != EXEC_IGNORED)
		return BACKING_AT_EXEC;
	return BACKING_STOPPED;
}

enum backing_start event_start(const struct open_event *event)
{
	return MIN(own_start(event), own_start(event->leader));
}

bool event_is_on_one_host_cpu(const struct open_event *event)
{
	if (event->spec.cpu == ANY_CPU)
		return false;
	return !event->task || event->records == RECORDS_BY_HOST || event->in_host_group;
}

const struct pmu *group_pmu(const struct open_event *event)
{
	VEC_EACH(member, &event->leader->members)
		if (pmu_is_hardware((*member)->spec.pmu))
			return (*member)->spec.pmu;
	return event->leader->spec.pmu;
}

bool group_runs_on(const struct open_event *event, const struct cpuset *online, int cpu)
{
	const struct pmu_def *def = group_pmu(event)->def;

	if (event->spec.cpu != ANY_CPU && event->spec.cpu != cpu)
		return false;
	/* An event of a CPU-only PMU moves on when its CPU goes offline. */
	if (def->driver.context == CONTEXT_CPU)
		return true;
	return cpuset_has(online, cpu) && (!def->cpus || cpuset_has(def->cpus, cpu));
}

void event_set_state(struct open_event *event, enum event_switch state)
{
	event->state = state;
	/* The check of a new member looks at which of the others are enabled. */
	event->spec.enabled = state != EVENT_OFF;
	event->spec.awaits_exec = state == EVENT_OFF && event->exec != EXEC_IGNORED;
}
