#include "emu/trap/call_task.h"

#include <limits.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#include "emu/kernel/affinity.h"
#include "emu/kernel/catch_up.h"
#include "emu/kernel/control.h"
#include "emu/trap/counter_pages.h"
#include "emu/trap/rings.h"
#include "emu/trap/task_place.h"

enum {
	LONG_BITS = sizeof(long) * CHAR_BIT,
	MASK_LONGS = MAX_CPUS / LONG_BITS,
	/*
	 * As libnuma starts, it asks with a mask of this size. It then reads from /proc which CPUs
	 * and nodes it may use, and refuses any other.
	 */
	LIBNUMA_MASK_SIZE = 512,
};

static const struct machine *machine_of(const struct call *call)
{
	return call->emulator->kernel->state.machine;
}

static size_t mask_size(const struct call *call)
{
	const size_t cpus = (size_t)machine_of(call)->topology.cpu_limit;

	return (cpus + LONG_BITS - 1) / LONG_BITS * sizeof(long);
}

static void get_mask(struct emulator *emulator, pid_t task, struct cpuset *ret)
{
	HOLD_LOCK(emulator);

	catch_up_on_tasks(emulator->kernel);
	tasks_usable_cpus_of(emulator->kernel->tasks, task, ret);
}

int64_t call_get_affinity(const struct call *call)
{
	const uint32_t room = (uint32_t)call->args[1];
	unsigned long longs[MASK_LONGS] = { 0 };
	struct cpuset mask;

	if (room == LIBNUMA_MASK_SIZE && call->args[0] == 0)
		place_show_allowed(call);
	if (room < mask_size(call) || room % sizeof(long) != 0)
		return -EINVAL;

	const pid_t task = call_task(call, (pid_t)call->args[0]);

	if (task < 0)
		return task;
	get_mask(call->emulator, task, &mask);
	CPUSET_EACH(cpu, &mask)
		longs[cpu / LONG_BITS] |= 1UL << cpu % LONG_BITS;

	const int r = call_write_memory(call, call->args[2], longs, mask_size(call));

	/* The host's mask is of more use to a process that we can't reach than an error. */
	if (r == -EACCES)
		return REPLY_CONTINUE;
	return r < 0 ? r : (int64_t)mask_size(call);
}

static int set_mask(struct emulator *emulator, pid_t task, const struct cpuset *mask)
{
	HOLD_LOCK(emulator);

	/* The records so far belong to the CPU where the task was. */
	rings_pass_on(emulator);

	const int r = affinity_set(emulator->kernel, task, mask);

	counter_pages_update(emulator);
	return r;
}

int64_t call_set_affinity(const struct call *call)
{
	const size_t size = MIN((uint32_t)call->args[1], mask_size(call));
	unsigned long longs[MASK_LONGS] = { 0 };
	struct cpuset mask = { 0 };
	const int r = call_read_memory(call, call->args[2], longs, size);

	if (r < 0)
		return r;

	const pid_t task = call_task(call, (pid_t)call->args[0]);

	if (task < 0)
		return task;
	for (int cpu = 0; cpu < machine_of(call)->topology.cpu_limit; cpu++)
		if (longs[cpu / LONG_BITS] & (1UL << cpu % LONG_BITS))
			cpuset_add(&mask, cpu);

	const int result = set_mask(call->emulator, task, &mask);

	if (result == 0)
		place_follow_affinity(call, task);
	return result;
}

int64_t call_prctl(const struct call *call)
{
	HOLD_LOCK(call->emulator);

	rings_sync(call->emulator);
	control_switch_owned(call->emulator->kernel, call->thread,
			     (int)call->args[0] == PR_TASK_PERF_EVENTS_ENABLE);
	counter_pages_update(call->emulator);
	return 0;
}

int64_t call_uname(const struct call *call)
{
	struct utsname names;

	uname(&names);
	snprintf(names.release, sizeof(names.release), "%s", machine_of(call)->release);

	const int r = call_write_memory(call, call->args[0], &names, sizeof(names));

	return r == -EACCES ? REPLY_CONTINUE : r;
}
