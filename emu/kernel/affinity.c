#include "emu/kernel/affinity.h"

#include "emu/kernel/count.h"

static void update_contexts_of(const struct task *task, uint64_t now)
{
	VEC_EACH(cohort, &task->cohorts) {
		struct pmu_context *context = cohort_event(*cohort)->leader->context;

		if (context_is_stale(context))
			context_update(context, now);
	}
}

static void move_to_first_cpu(struct kernel *kernel, struct task *task, uint64_t now)
{
	task->cpu = tasks_first_cpu(kernel->tasks, task);
	cpu_load_follow_task(kernel->load, task, now);
	cohorts_follow(task, &kernel->state.online, now);
	VEC_EACH(cohort, &task->cohorts) {
		struct open_event *event = cohort_event(*cohort);

		if (event->task == task)
			cpu_claims_follow_task(kernel->claims, event, now);
		context_touch(event->leader->context, now);
	}
	update_contexts_of(task, now);
}

int affinity_set(struct kernel *kernel, pid_t id, const struct cpuset *mask)
{
	struct task *task = tasks_get(kernel->tasks, id);
	struct cpuset usable = *mask;

	if (!task)
		return -ESRCH;
	cpuset_intersect(&usable, &kernel->state.online);
	if (cpuset_next(&usable, 0) < 0)
		return -EINVAL;

	const int r = host_pin(kernel->host, id, &usable);
	const uint64_t now = kernel_now(kernel);

	if (r < 0)
		return r;
	/* What its events have counted so far needs a share for the old CPU first. */
	update_contexts_of(task, now);
	tasks_set_mask(kernel->tasks, task, mask);
	move_to_first_cpu(kernel, task, now);
	return 0;
}

static void update_busy_contexts(struct kernel *kernel, uint64_t now)
{
	const struct context_list *busy = contexts_busy(kernel->contexts);

	for (size_t i = 0; i < busy->n; i++)
		if (context_is_stale(busy->at[i]))
			context_update(busy->at[i], now);
}

void affinity_turn_knob(struct kernel *kernel, struct knob knob, int value)
{
	const uint64_t now = kernel_now(kernel);

	update_busy_contexts(kernel, now);
	knob_turn(&kernel->state, knob, value);
	VEC_EACH(task, tasks_all(kernel->tasks))
		if ((*task)->state != TASK_ENDED)
			move_to_first_cpu(kernel, *task, now);
	contexts_touch_all(kernel->contexts, now);
	update_busy_contexts(kernel, now);
}
