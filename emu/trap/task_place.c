#include "emu/trap/task_place.h"

#include <stdatomic.h>
#include <unistd.h>

#include "emu/cpu/getcpu.h"
#include "emu/cpu/routines.h"
#include "emu/kernel/catch_up.h"
#include "emu/kernel/memory_policy.h"
#include "emu/trap/status_files.h"

enum occasion {
	SET_AFFINITY,
	EXECUTED,
	WILL_READ_STATUS,
};

/* What is left to do for a task once the lock is let go. */
struct place_work {
	pid_t process;
	bool covers_status;
	bool redirects_getcpu;
	struct allowed_sets allowed;
};

bool place_can_patch(const struct machine *machine)
{
	return routines_exist() && !machine->has_host_cpuid;
}

/* Linux without NUMA shows one node. */
static struct cpuset allowed_nodes(const struct topology *topology)
{
	struct cpuset nodes = memory_nodes(topology);

	if (cpuset_count(&nodes) == 0)
		cpuset_add(&nodes, 0);
	return nodes;
}

/* False if there is none. */
static bool plan_work(struct emulator *emulator, pid_t id, enum occasion occasion,
		      struct place_work *ret)
{
	struct kernel *kernel = emulator->kernel;
	const struct machine *machine = kernel->state.machine;
	HOLD_LOCK(emulator);

	catch_up_on_tasks(kernel);
	tasks_usable_cpus_of(kernel->tasks, id, &ret->allowed.cpus);
	if (occasion == EXECUTED && cpuset_equal(&ret->allowed.cpus, &kernel->state.online)) {
		struct task *known = tasks_peek(kernel->tasks, id);

		if (known)
			known->asks_for_its_cpu = false;
		return false;
	}

	struct task *task = tasks_get(kernel->tasks, id);

	if (!task)
		return false;
	ret->process = task->process;
	ret->allowed.nodes = allowed_nodes(&machine->topology);
	ret->allowed.cpu_limit = machine->topology.cpu_limit;
	ret->covers_status = !task->has_covered_status;
	ret->redirects_getcpu =
		place_can_patch(machine) &&
		(occasion == EXECUTED || (occasion == SET_AFFINITY && !task->asks_for_its_cpu));
	task->has_covered_status = true;
	task->asks_for_its_cpu |= ret->redirects_getcpu;
	return true;
}

/* Most programs that set their CPUs never ask where they are, so this is no cause for a notice. */
static void explain(struct emulator *emulator, _Atomic bool *is_done, const char *what,
		    const char *why)
{
	const struct observer *observer = &emulator->observer;
	AUTO_FREE char *text = xasprintf("%s the host's for a task: %s", what, why);

	if (observer->explain && !atomic_exchange(is_done, true))
		observer->explain(observer->data, text);
}

static void show_place(const struct call *call, pid_t task, enum occasion occasion)
{
	struct emulator *emulator = call->emulator;
	struct place_work work;
	struct error err;
	int r = 0;

	if (!plan_work(emulator, task, occasion, &work))
		return;
	if (work.covers_status || occasion == WILL_READ_STATUS)
		r = status_files_cover(emulator->status_files, task, work.process, &work.allowed,
				       occasion == WILL_READ_STATUS);
	else
		status_files_update(emulator->status_files, task, &work.allowed);
	if (r < 0)
		explain(emulator, &emulator->has_explained_status,
			"Cpus_allowed and Mems_allowed stay",
			"pmufs can't mount a FUSE file over its status");
	if (work.redirects_getcpu && getcpu_redirect(task, &err) < 0)
		explain(emulator, &emulator->has_explained_getcpu, "sched_getcpu stays", err.text);
}

/* "taskset -p" may name a process outside the run, whose calls would not reach us. */
static bool is_in_run(pid_t task)
{
	const pid_t self = getpid();
	struct task_status status;

	for (; task > 1 && task_read_status(task, &status) == 0; task = status.parent)
		if (status.parent == self)
			return true;
	return false;
}

void place_follow_affinity(const struct call *call, pid_t task)
{
	if (task == call->thread || is_in_run(task))
		show_place(call, task, SET_AFFINITY);
}

void place_follow_exec(const struct call *call)
{
	show_place(call, call->thread, EXECUTED);
}

void place_show_allowed(const struct call *call)
{
	show_place(call, call->thread, WILL_READ_STATUS);
}

int place_of_caller(const struct call *call)
{
	struct cpuset usable;
	HOLD_LOCK(call->emulator);

	catch_up_on_tasks(call->emulator->kernel);
	tasks_usable_cpus_of(call->emulator->kernel->tasks, call->thread, &usable);
	return cpuset_next(&usable, 0);
}

int64_t call_getcpu(const struct call *call)
{
	const struct topology *topology = &call->emulator->kernel->state.machine->topology;
	const int cpu = place_of_caller(call);
	const int answers[] = { cpu,
				topology->nodes.n ? topology_id(topology, LEVEL_NODE, cpu) : 0 };

	for (size_t i = 0; i < ARRAY_SIZE(answers); i++) {
		if (!call->args[i])
			continue;

		const int r =
			call_write_memory(call, call->args[i], &answers[i], sizeof(answers[i]));

		if (r < 0)
			return r == -EACCES ? REPLY_CONTINUE : r;
	}
	return 0;
}
