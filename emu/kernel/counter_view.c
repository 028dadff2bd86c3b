#include "emu/kernel/counter_view.h"

#include "emu/kernel/count.h"
#include "emu/machine/cpuid.h"

enum {
	/* RDPMC's operand for the first fixed counter. */
	FIRST_FIXED_NUMBER = 1 << 30,
	FIRST_SPARE_NUMBER = 256,

	LEAF_OF_PERFMON = 0xa,
	USUAL_WIDTH = 48,
};

int counter_access(const struct kernel *kernel, const struct open_event *event)
{
	const struct pmu *pmu = event->spec.pmu;

	if (!pmu->def->driver.takes_generic || !event_is_emulated(event) ||
	    event->spec.placement.constraint.counters == 0)
		return 0;
	/* A profiler maps a page for each CPU or task that it samples, and never reads a counter.
	 */
	if (event->task ? event->task->process != event->owner->process
			: attr_is_sampling(&event->spec.attr))
		return 0;
	return machine_state_of_pmu(&kernel->state, pmu)->rdpmc;
}

bool counter_is_local(const struct open_event *event, pid_t thread, int cpu)
{
	return event->task ? event->task->id == thread : event->spec.cpu == cpu;
}

bool counters_may_meet(const struct open_event *a, const struct open_event *b)
{
	if (a->owner->process != b->owner->process)
		return false;
	if (a->task && b->task)
		return a->task == b->task;
	return a->task || b->task || a->spec.cpu == b->spec.cpu;
}

uint32_t counter_choose_number(const struct open_event *event, const struct numbers *taken)
{
	const uint64_t allowed = event->spec.placement.constraint.counters &
				 driver_counters(&event->spec.pmu->def->driver);
	int32_t spare = FIRST_SPARE_NUMBER;

	/* Linux too tries the fixed counters first. */
	for (int32_t i = 0; i < MAX_FIXED_COUNTERS; i++)
		if ((allowed & FIXED_COUNTER(i)) && !VEC_HAS(taken, FIRST_FIXED_NUMBER + i))
			return (uint32_t)(FIRST_FIXED_NUMBER + i);
	for (int32_t i = 0; i < MAX_GENERAL_COUNTERS; i++)
		if ((allowed & BIT(i)) && !VEC_HAS(taken, i))
			return (uint32_t)i;
	while (VEC_HAS(taken, spare))
		spare++;
	return (uint32_t)spare;
}

bool counter_is_active(const struct kernel *kernel, const struct open_event *event)
{
	const int cpu = event->task ? event->task->cpu : event->spec.cpu;

	return event->state == EVENT_ON && event->leader->state == EVENT_ON &&
	       group_runs_on(event, &kernel->state.online, cpu);
}

/* Only Intel's CPUID tells. AMD's counters have all had the usual width. */
static uint16_t counter_width(const struct machine *machine)
{
	const struct cpuid_registers host = { 0 };
	struct cpuid_registers perfmon;

	cpuid_answer(machine, cpuset_next(&machine->topology.online, 0), LEAF_OF_PERFMON, 0, &host,
		     &perfmon);

	const uint16_t width = (perfmon.eax >> 16) & 0xff;

	return width >= 32 && width < 64 ? width : USUAL_WIDTH;
}

struct counter_view counter_look(struct kernel *kernel, struct open_event *event, uint32_t number,
				 uint64_t *reading)
{
	kernel_refresh(kernel, event->leader->context, event);
	count_settle(event, kernel_now(kernel));

	const struct read_values values = count_values(event);
	struct counter_view view = { .offset = (int64_t)values.value,
				     .time_enabled = values.enabled,
				     .time_running = values.running,
				     .width = counter_width(kernel->state.machine) };
	const uint64_t mask = BIT(view.width) - 1;

	*reading = values.value & mask;
	if (counter_is_active(kernel, event)) {
		view.index = number + 1;
		/* The program takes the reading as signed, and adds it to this. */
		view.offset = (int64_t)((values.value + BIT(view.width - 1)) & ~mask);
	}
	return view;
}

void counter_view_write(const struct counter_view *view, struct perf_event_mmap_page *page)
{
	__atomic_add_fetch(&page->lock, 1, __ATOMIC_SEQ_CST);
	page->cap_user_rdpmc = 1;
	page->pmc_width = view->width;
	page->index = view->index;
	page->offset = view->offset;
	page->time_enabled = view->time_enabled;
	page->time_running = view->time_running;
	__atomic_add_fetch(&page->lock, 1, __ATOMIC_SEQ_CST);
}
