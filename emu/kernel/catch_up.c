#include "emu/kernel/catch_up.h"

#include "emu/kernel/control.h"
#include "emu/kernel/count.h"

enum {
	CLOSE_CHECKS_A_TICK = 32
};

static void enter_fork(struct kernel *kernel, const struct task_change *fork, uint64_t now)
{
	struct task *creator = tasks_peek(kernel->tasks, fork->creator);
	struct task *earlier = tasks_peek(kernel->tasks, fork->task);

	if (earlier) {
		cohorts_leave(earlier, now);
		cpu_load_enter_exit(kernel->load, earlier, now);
	}

	struct task *child = tasks_add_child(kernel->tasks, creator, fork);

	if (creator)
		cohorts_inherit(creator, child);
	cpu_load_enter_fork(kernel->load, creator, child);
}

static void enter_change(struct kernel *kernel, const struct task_change *change, uint64_t now)
{
	struct task *task;

	switch (change->kind) {
	case TASK_FORKED:
		enter_fork(kernel, change, now);
		break;
	case TASK_EXECUTED:
		samplers_note_exec(kernel->samplers, change->process);
		task = tasks_find_executed(kernel->tasks, change);
		if (task)
			control_exec(task, change->time);
		break;
	case TASK_EXITED:
		task = tasks_peek(kernel->tasks, change->task);
		if (task && task->state == TASK_FOLLOWED) {
			cohorts_leave(task, now);
			cpu_load_enter_exit(kernel->load, task, now);
			tasks_end(kernel->tasks, task);
		}
		break;
	case TASK_CHANGES_LOST:
		tasks_note_lost_changes(kernel->tasks);
		break;
	}
}

/* The exec came at some time since the last look, and a short program must not be missed. */
static void poll_for_execs(struct kernel *kernel, uint64_t now)
{
	size_t kept = 0;

	VEC_EACH(poll, &kernel->exec_polls) {
		if (poll->task->cohorts.n > 0 &&
		    kernel->host->ops->program_stamp(poll->task->id) == poll->program_stamp) {
			poll->checked_at = now;
			kernel->exec_polls.at[kept++] = *poll;
			continue;
		}
		control_exec(poll->task, poll->checked_at);
		task_release(poll->task);
	}
	kernel->exec_polls.n = kept;
}

void catch_up_on_tasks(struct kernel *kernel)
{
	AUTO_VEC struct task_changes changes = { 0 };

	tasks_take_changes(kernel->tasks, &changes);
	if (changes.n == 0 && kernel->exec_polls.n == 0)
		return;

	const uint64_t now = kernel_now(kernel);

	VEC_EACH(change, &changes)
		enter_change(kernel, change, now);
	poll_for_execs(kernel, now);
}

void catch_up_on_records(struct kernel *kernel)
{
	/* In this order, the birth of each record's task is known when the record is routed. */
	samplers_mark(kernel->samplers);
	catch_up_on_tasks(kernel);
	catch_up_on_marked_records(kernel, true);
}

void catch_up_on_marked_records(struct kernel *kernel, bool may_wait)
{
	AUTO_VEC struct event_ids exhausted = { 0 };

	samplers_drain(kernel->samplers, may_wait, &exhausted);
	/* By id, since switching one event may close another. */
	VEC_EACH(id, &exhausted) {
		struct open_event *event = kernel_find_event(kernel, *id);

		if (event)
			control_switch(kernel, event, false, false);
	}
}

static bool workload_changes(const struct kernel *kernel)
{
	return timeline_states(&kernel->state.machine->timeline) > 1;
}

/* A task's clock doesn't tell when the task ran, so it must be read each time that rates change. */
static void catch_up_on_workload(struct kernel *kernel, uint64_t now)
{
	const size_t state = timeline_state_at(&kernel->state.machine->timeline,
					       host_run_time(kernel->host, now));

	if (state == kernel->workload_state)
		return;
	kernel->workload_state = state;
	VEC_EACH(each, &kernel->all_events) {
		struct open_event *event = *each;

		if (!event_is_emulated(event))
			continue;
		if (context_is_stale(event->leader->context))
			context_update(event->leader->context, now);
		count_settle(event, now);
	}
}

void catch_up_on_schedules(struct kernel *kernel)
{
	const struct context_list *busy = contexts_busy(kernel->contexts);
	const uint64_t now = kernel_now(kernel);

	kernel_reap(kernel, CLOSE_CHECKS_A_TICK, NULL);
	for (size_t i = 0; i < busy->n; i++)
		if (context_is_due(busy->at[i], now))
			kernel_refresh(kernel, busy->at[i], NULL);
}

void catch_up_on_tick(struct kernel *kernel)
{
	catch_up_on_workload(kernel, kernel_now(kernel));
	contexts_tidy(kernel->contexts);
	tasks_tick(kernel->tasks);
}

bool catch_up_needs_ticks(const struct kernel *kernel)
{
	if (workload_changes(kernel) && kernel->all_events.n > 0)
		return true;
	return contexts_busy(kernel->contexts)->n > 0 || samplers_exist(kernel->samplers) ||
	       kernel->exec_polls.n > 0 || tasks_need_ticks(kernel->tasks);
}
