#include "emu/kernel/task.h"

#include <unistd.h>

enum {
	FEWEST_TO_SWEEP = 32,
	TICKS_AFTER_END = 2,
	LONGEST_ANCESTRY = 1024,
};

struct tasks {
	struct host *host;
	const struct cpuset *online;
	struct task_watch *watch;
	struct map by_id;
	struct task_list all; /* The table holds each of these once. */
	uint64_t last_serial;
	size_t polled; /* At most this many records are TASK_POLLED. Each costs a descriptor. */
	size_t sweep_at;
	bool has_ended;
	bool must_guess; /* Some task with a mask may have children that we have not heard of. */
	bool lost_changes;
};

struct tasks *tasks_new(struct host *host, const struct cpuset *online)
{
	struct tasks *tasks = xcalloc(1, sizeof(*tasks));

	tasks->host = host;
	tasks->online = online;
	tasks->watch = task_watch_new(host);
	tasks->sweep_at = FEWEST_TO_SWEEP;
	return tasks;
}

struct task *task_hold(struct task *task)
{
	if (task)
		task->holders++;
	return task;
}

void task_release(struct task *task)
{
	if (!task || --task->holders > 0)
		return;
	free(task->cohorts.at);
	free(task->mask);
	free(task->policy);
	free(task);
}

static void set_state(struct tasks *tasks, struct task *task, enum task_state state)
{
	if (task->handle >= 0 && state != TASK_FOLLOWED)
		tasks->host->ops->close(TAKE_FD(task->handle));
	task->state = state;
	if (state == TASK_POLLED) {
		task->handle = tasks->host->ops->open_handle(task->id);
		tasks->polled++;
	}
	if (state == TASK_ENDED)
		tasks->has_ended = true;
}

void tasks_free(struct tasks *tasks)
{
	VEC_EACH(task, &tasks->all) {
		set_state(tasks, *task, TASK_ENDED);
		task_release(*task);
	}
	free(tasks->all.at);
	map_free(&tasks->by_id);
	task_watch_free(tasks->watch);
	free(tasks);
}

struct task *tasks_peek(const struct tasks *tasks, pid_t id)
{
	return map_get_bytes(&tasks->by_id, &id, sizeof(id));
}

const struct task_list *tasks_all(const struct tasks *tasks)
{
	return &tasks->all;
}

static bool is_alive(struct tasks *tasks, struct task *task)
{
	if (task->state == TASK_POLLED && task->handle >= 0 &&
	    !tasks->host->ops->handle_is_alive(task->handle))
		set_state(tasks, task, TASK_ENDED);
	return task->state != TASK_ENDED;
}

static struct task *find_living(struct tasks *tasks, pid_t id)
{
	struct task *task = tasks_peek(tasks, id);

	if (!task || !is_alive(tasks, task))
		return NULL;
	return task;
}

/* An earlier record with that id loses its place, since its task must have ended. */
static void enter_id(struct tasks *tasks, struct task *task)
{
	struct task *earlier = tasks_peek(tasks, task->id);

	if (earlier) {
		set_state(tasks, earlier, TASK_ENDED);
		map_remove_bytes(&tasks->by_id, &earlier->id, sizeof(earlier->id));
	}
	map_put_bytes(&tasks->by_id, &task->id, sizeof(task->id), task);
}

static void copy_mask(struct task *task, const struct cpuset *mask)
{
	if (!task->mask)
		task->mask = xcalloc(1, sizeof(*task->mask));
	*task->mask = *mask;
}

void task_set_memory_policy(struct task *task, const struct memory_policy *policy)
{
	if (!task->policy)
		task->policy = xcalloc(1, sizeof(*task->policy));
	*task->policy = *policy;
}

static struct task *add_task(struct tasks *tasks, pid_t id, pid_t process,
			     const struct task *creator)
{
	struct task *task = xcalloc(1, sizeof(*task));

	*task = (struct task){
		.id = id, .process = process, .serial = ++tasks->last_serial, .handle = -1
	};
	if (creator && creator->mask)
		copy_mask(task, creator->mask);
	if (creator && creator->policy)
		task_set_memory_policy(task, creator->policy);
	task->cpu = tasks_first_cpu(tasks, task);
	enter_id(tasks, task);
	VEC_PUSH(&tasks->all, task_hold(task));
	return task;
}

/*
 * /proc names a task's parent process, but not the thread that made it, and forgets an orphan's.
 * So this is only for hosts that won't tell us of forks.
 */
static const struct task *guess_creator(struct tasks *tasks, pid_t id)
{
	const pid_t self = getpid();
	struct task_status status;

	for (int step = 0; tasks->must_guess && step < LONGEST_ANCESTRY; step++) {
		if (id == self || tasks->host->ops->read_status(id, &status) < 0)
			break;
		id = status.process == id ? status.parent : status.process;

		const struct task *ancestor = find_living(tasks, id);

		/* A followed ancestor's unknown descendants are older than its mask. */
		if (ancestor && ancestor->state == TASK_FOLLOWED && !tasks->lost_changes)
			break;
		if (ancestor)
			return ancestor;
	}
	return NULL;
}

/* Looks for ended tasks among the polled ones, whenever their number has doubled. */
static void sweep_polled(struct tasks *tasks)
{
	if (tasks->polled < tasks->sweep_at)
		return;
	tasks->polled = 0;
	VEC_EACH(task, &tasks->all)
		if ((*task)->state == TASK_POLLED && is_alive(tasks, *task))
			tasks->polled++;
	tasks->sweep_at = MAX(2 * tasks->polled, FEWEST_TO_SWEEP);
}

struct task *tasks_get(struct tasks *tasks, pid_t id)
{
	struct task *task = find_living(tasks, id);
	struct task_status status;

	if (task)
		return task;
	if (id <= 0 || tasks->host->ops->read_status(id, &status) < 0)
		return NULL;
	sweep_polled(tasks);
	task = add_task(tasks, id, status.process, guess_creator(tasks, id));
	set_state(tasks, task, TASK_POLLED);
	return task;
}

void tasks_usable_cpus(const struct tasks *tasks, const struct task *task, struct cpuset *ret)
{
	*ret = *tasks->online;
	if (!task || !task->mask)
		return;
	cpuset_intersect(ret, task->mask);
	/* Linux lets a task go anywhere once its last CPU is offline. */
	if (cpuset_next(ret, 0) < 0)
		*ret = *tasks->online;
}

void tasks_usable_cpus_of(struct tasks *tasks, pid_t id, struct cpuset *ret)
{
	const struct task *task = tasks->must_guess ? tasks_get(tasks, id) : find_living(tasks, id);

	tasks_usable_cpus(tasks, task, ret);
}

int tasks_first_cpu(const struct tasks *tasks, const struct task *task)
{
	struct cpuset usable;

	tasks_usable_cpus(tasks, task, &usable);
	return cpuset_next(&usable, 0);
}

struct memory_policy tasks_memory_policy_of(struct tasks *tasks, pid_t id)
{
	const pid_t self = getpid();
	struct task_status status;

	for (int step = 0; id != self && step < LONGEST_ANCESTRY; step++) {
		const struct task *task = find_living(tasks, id);

		if (task && task->policy)
			return *task->policy;
		if (tasks->host->ops->read_status(id, &status) < 0)
			break;
		id = status.process == id ? status.parent : status.process;
	}
	return (struct memory_policy){ 0 };
}

void tasks_follow(struct tasks *tasks, struct task *task)
{
	if (task->state == TASK_POLLED && task_watch_follow(tasks->watch, task->id) == 0)
		set_state(tasks, task, TASK_FOLLOWED);
}

/* Those that exist already keep the old mask, so they need records before it changes. */
static void record_descendants(struct tasks *tasks, const struct task *task)
{
	AUTO_VEC struct task_ids ids = { 0 };

	if (task->id == task->process)
		task_list_threads(task->id, &ids);
	task_list_children(task->id, &ids);
	VEC_EACH(id, &ids)
		tasks_get(tasks, *id);
}

void tasks_set_mask(struct tasks *tasks, struct task *task, const struct cpuset *mask)
{
	tasks_follow(tasks, task);
	if (task->state == TASK_POLLED) {
		notice_once(
			&tasks->host->notices,
			"the host won't tell of forks (kernel.perf_event_paranoid), so a new thread or child gets the CPUs of its parent's first thread, and an orphan gets all");
		record_descendants(tasks, task);
		tasks->must_guess = true;
	}
	copy_mask(task, mask);
}

void tasks_take_changes(struct tasks *tasks, struct task_changes *changes)
{
	task_watch_take(tasks->watch, changes);
}

struct task *tasks_add_child(struct tasks *tasks, const struct task *creator,
			     const struct task_change *fork)
{
	struct task *child = add_task(tasks, fork->task, fork->process, creator);

	set_state(tasks, child, TASK_FOLLOWED);
	return child;
}

struct task *tasks_find_executed(struct tasks *tasks, const struct task_change *exec)
{
	struct task *first = tasks_peek(tasks, exec->task);

	if (first && first->state == TASK_FOLLOWED)
		return first;
	/* The exec has ended every other thread, so the one that is left did it. */
	VEC_EACH(each, &tasks->all) {
		struct task *thread = *each;

		if (thread->process != exec->process || thread->state != TASK_FOLLOWED)
			continue;
		map_remove_bytes(&tasks->by_id, &thread->id, sizeof(thread->id));
		thread->id = exec->task;
		enter_id(tasks, thread);
		return thread;
	}
	return NULL;
}

/* The host also reports an exit when it takes its events from a task that runs a setuid program. */
static bool lives_on(const struct tasks *tasks, const struct task *task)
{
	const struct host_ops *ops = tasks->host->ops;

	if (task->handle >= 0 && !ops->handle_is_alive(task->handle))
		return false;
	return ops->runs_own_program(task->id);
}

void tasks_end(struct tasks *tasks, struct task *task)
{
	if (task->mask && lives_on(tasks, task)) {
		set_state(tasks, task, TASK_POLLED);
		tasks->must_guess = true;
		return;
	}
	set_state(tasks, task, TASK_ENDED);
}

void tasks_note_lost_changes(struct tasks *tasks)
{
	notice_once(
		&tasks->host->notices,
		"tasks were created faster than pmufs could follow them, so the CPUs of some are guessed from their parent's");
	tasks->lost_changes = true;
	tasks->must_guess = true;
}

void tasks_tick(struct tasks *tasks)
{
	size_t kept = 0;

	if (!tasks->has_ended)
		return;
	tasks->has_ended = false;
	VEC_EACH(each, &tasks->all) {
		struct task *task = *each;

		if (task->state == TASK_ENDED && ++task->ticks_since_end >= TICKS_AFTER_END) {
			if (tasks_peek(tasks, task->id) == task)
				map_remove_bytes(&tasks->by_id, &task->id, sizeof(task->id));
			task_release(task);
			continue;
		}
		if (task->state == TASK_ENDED)
			tasks->has_ended = true;
		tasks->all.at[kept++] = task;
	}
	tasks->all.n = kept;
}

bool tasks_need_ticks(const struct tasks *tasks)
{
	return tasks->has_ended;
}
