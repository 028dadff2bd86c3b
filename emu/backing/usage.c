#include "emu/backing/usage.h"

#include "emu/backing/clock.h"
#include "emu/backing/task_measure.h"
#include "emu/event/generic_events.h"

struct measured_task {
	pid_t id;
	bool is_traced;
	/* The members of a group are read at one time, and share one look at /proc. */
	uint64_t values[MEASURES];
	uint64_t read_at[MEASURES];
};

/* One task's part in a counter. */
struct member {
	struct measured_task *task;
	bool is_running;
	bool awaits_exec;
	uint64_t last_value;
	uint64_t last_time;
};

struct usage_counter {
	struct backing backing;
	enum measure measure;
	bool inherits;
	bool inherits_only_threads;
	bool ends_at_exec;
	VEC(struct member) members;
	uint64_t value;
	uint64_t time;
};

struct usage {
	struct map by_id;
	VEC(struct measured_task *) tasks;
	VEC(struct usage_counter *) counters;
	struct task_changes changes;
};

static struct measured_task *find_task(const struct usage *usage, pid_t id)
{
	return map_get_bytes(&usage->by_id, &id, sizeof(id));
}

static struct measured_task *get_task(struct usage *usage, pid_t id)
{
	struct measured_task *task = find_task(usage, id);

	if (task)
		return task;
	task = xcalloc(1, sizeof(*task));
	task->id = id;
	map_put_bytes(&usage->by_id, &task->id, sizeof(task->id), task);
	VEC_PUSH(&usage->tasks, task);
	return task;
}

struct usage *usage_new(pid_t first)
{
	struct usage *usage = xcalloc(1, sizeof(*usage));

	get_task(usage, first)->is_traced = true;
	return usage;
}

void usage_free(struct usage *usage)
{
	if (!usage)
		return;
	VEC_EACH(task, &usage->tasks)
		free(*task);
	free(usage->tasks.at);
	free(usage->counters.at);
	free(usage->changes.at);
	map_free(&usage->by_id);
	free(usage);
}

/* A task that has gone keeps its last value. */
static uint64_t value_of(struct measured_task *task, enum measure measure, uint64_t now)
{
	uint64_t value;

	if (task->read_at[measure] != now && task_measure(task->id, measure, &value))
		task->values[measure] = MAX(task->values[measure], value);
	task->read_at[measure] = now;
	return task->values[measure];
}

static void settle_member(struct usage_counter *counter, struct member *member, uint64_t now)
{
	const uint64_t value = value_of(member->task, counter->measure, now);
	const uint64_t time = value_of(member->task, MEASURE_TIME, now);

	if (member->is_running) {
		counter->value += value - member->last_value;
		counter->time += time - member->last_time;
	}
	member->last_value = value;
	member->last_time = time;
}

static void switch_member(struct usage_counter *counter, struct member *member, bool running,
			  uint64_t now)
{
	if (member->is_running != running)
		settle_member(counter, member, now);
	member->is_running = running;
}

static struct member *find_member(const struct usage_counter *counter,
				  const struct measured_task *task)
{
	VEC_EACH(member, &counter->members)
		if (member->task == task)
			return member;
	return NULL;
}

static void remove_member(struct usage_counter *counter, struct member *member)
{
	*member = counter->members.at[--counter->members.n];
}

static void remove_task(struct usage *usage, struct measured_task *task)
{
	if (!task)
		return;
	VEC_EACH(counter, &usage->counters) {
		struct member *member = find_member(*counter, task);

		if (member)
			remove_member(*counter, member);
	}
	map_remove_bytes(&usage->by_id, &task->id, sizeof(task->id));
	VEC_REMOVE(&usage->tasks, task);
	free(task);
}

/* A new task's measures start at zero, so there is nothing to read. */
static void enter_fork(struct usage *usage, const struct task_change *fork)
{
	const struct measured_task *creator = find_task(usage, fork->creator);
	const bool is_thread = fork->task != fork->process;

	remove_task(usage, find_task(usage, fork->task));

	struct measured_task *child = get_task(usage, fork->task);

	child->is_traced = true;
	VEC_EACH(each, &usage->counters) {
		struct usage_counter *counter = *each;
		const struct member *parent = find_member(counter, creator);

		if (parent && counter->inherits && (is_thread || !counter->inherits_only_threads))
			VEC_PUSH(&counter->members,
				 (struct member){ .task = child,
						  .is_running = parent->is_running,
						  .awaits_exec = parent->awaits_exec });
	}
}

/* A thread that executes a program takes over the id of its process. */
static void rename_task(struct usage *usage, struct measured_task *task, pid_t id)
{
	remove_task(usage, find_task(usage, id));
	map_remove_bytes(&usage->by_id, &task->id, sizeof(task->id));
	task->id = id;
	map_put_bytes(&usage->by_id, &task->id, sizeof(task->id), task);
}

static void enter_exec(struct usage *usage, const struct task_change *exec)
{
	struct measured_task *task = get_task(usage, exec->creator);

	if (task->id != exec->task)
		rename_task(usage, task, exec->task);
	VEC_EACH(each, &usage->counters) {
		struct usage_counter *counter = *each;
		struct member *member = find_member(counter, task);

		if (!member)
			continue;
		if (counter->ends_at_exec) {
			switch_member(counter, member, false, exec->time);
			remove_member(counter, member);
		} else if (member->awaits_exec) {
			member->awaits_exec = false;
			switch_member(counter, member, true, exec->time);
		}
	}
}

void usage_note_change(struct usage *usage, const struct task_change *change)
{
	if (change->kind == TASK_FORKED)
		enter_fork(usage, change);
	else if (change->kind == TASK_EXECUTED)
		enter_exec(usage, change);
	else
		remove_task(usage, find_task(usage, change->task));
	VEC_PUSH(&usage->changes, *change);
}

void usage_settle_task(struct usage *usage, pid_t id, uint64_t now)
{
	const struct measured_task *task = find_task(usage, id);

	VEC_EACH(counter, &usage->counters) {
		struct member *member = find_member(*counter, task);

		if (member)
			switch_member(*counter, member, false, now);
	}
}

bool usage_follows(const struct usage *usage, pid_t id)
{
	const struct measured_task *task = find_task(usage, id);

	return task && task->is_traced;
}

void usage_take_changes(struct usage *usage, struct task_changes *changes)
{
	VEC_EACH(change, &usage->changes)
		VEC_PUSH(changes, *change);
	usage->changes.n = 0;
}

static int read_counter(struct backing *backing, uint64_t now, struct reading *ret)
{
	struct usage_counter *counter = (struct usage_counter *)backing;

	VEC_EACH(member, &counter->members)
		if (member->is_running)
			settle_member(counter, member, now);
	*ret = (struct reading){ .value = counter->value,
				 .enabled = counter->time,
				 .running = counter->time };
	return 0;
}

static int set_counter_running(struct backing *backing, bool running, uint64_t now)
{
	struct usage_counter *counter = (struct usage_counter *)backing;

	VEC_EACH(member, &counter->members)
		switch_member(counter, member, running, now);
	return 0;
}

static void free_counter(struct backing *backing)
{
	struct usage_counter *counter = (struct usage_counter *)backing;

	VEC_REMOVE(&backing->host->usage->counters, counter);
	free(counter->members.at);
	free(counter);
}

static const struct backing_ops counter_ops = {
	.kind = BACKING_CLOCK,
	.read = read_counter,
	.set_running = set_counter_running,
	.ioctl = clock_refuse_ioctl,
	.free = free_counter,
};

static bool only_counts_a_task(const struct backing_request *request)
{
	const struct perf_event_attr *attr = &request->attr.perf;

	if (request->task == NO_TASK || request->cpu != ANY_CPU || request->flags ||
	    request->leader)
		return false;
	return !attr_is_sampling(&request->attr) && !attr->sample_id_all && !attr->sigtrap &&
	       !(attr->sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK));
}

int usage_open(struct host *host, const struct backing_request *request, struct backing **ret)
{
	const struct perf_event_attr *attr = &request->attr.perf;
	enum measure measure;

	if (attr->type == PERF_TYPE_SOFTWARE &&
	    !generic_exists((struct generic_id){ .type = attr->type, .config = attr->config }))
		return -ENOENT;
	if (!only_counts_a_task(request) || !measure_for_event(attr, &measure))
		return -EPERM;

	struct usage_counter *counter = xcalloc(1, sizeof(*counter));

	*counter = (struct usage_counter){ .backing = { .ops = &counter_ops, .host = host },
					   .measure = measure,
					   .inherits = attr->inherit,
					   .inherits_only_threads = attr->inherit_thread,
					   .ends_at_exec = attr->remove_on_exec };
	VEC_PUSH(&counter->members,
		 (struct member){ .task = get_task(host->usage, request->task),
				  .awaits_exec = request->start == BACKING_AT_EXEC });
	VEC_PUSH(&host->usage->counters, counter);
	set_counter_running(&counter->backing, request->start == BACKING_RUNNING, host->ops->now());
	*ret = &counter->backing;
	return 0;
}
