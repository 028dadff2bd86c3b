/* sched_getaffinity and sched_setaffinity */
#include <limits.h>

#include "emu/kernel/kernel.h"

enum {
	LONG_BITS = sizeof(long) * CHAR_BIT,
	MASK_LONGS = MAX_CPUS / LONG_BITS
};

static size_t mask_size(const struct kernel *kernel)
{
	return ((size_t)kernel->machine->topology.cpu_limit + LONG_BITS - 1) / LONG_BITS *
	       sizeof(long);
}

int64_t call_get_affinity(struct kernel *kernel, const struct call *call)
{
	const uint32_t room = (uint32_t)call->args[1];
	unsigned long longs[MASK_LONGS] = { 0 };
	struct cpuset mask;

	if (room < mask_size(kernel) || room % sizeof(long))
		return -EINVAL;

	const pid_t task = call_task(kernel, call, (pid_t)call->args[0]);

	if (task < 0)
		return task;
	affinity_get(&kernel->affinities, &kernel->state.online, task, &mask);
	CPUSET_EACH(cpu, &mask)
		longs[cpu / LONG_BITS] |= 1UL << cpu % LONG_BITS;

	const int r = call_write_memory(kernel, call, call->args[2], longs, mask_size(kernel));

	if (r < 0)
		return r == -EFAULT ? r : REPLY_CONTINUE;
	return (int64_t)mask_size(kernel);
}

int64_t call_set_affinity(struct kernel *kernel, const struct call *call)
{
	const struct topology *topology = &kernel->machine->topology;
	unsigned long longs[MASK_LONGS] = { 0 };
	struct cpuset mask = { 0 };
	int r = call_read_memory(kernel, call, call->args[2], longs,
				 MIN((uint32_t)call->args[1], mask_size(kernel)));
	const pid_t task = r < 0 ? r : call_task(kernel, call, (pid_t)call->args[0]);

	if (task < 0)
		return task;
	for (int cpu = 0; cpu < topology->cpu_limit; cpu++)
		if (longs[cpu / LONG_BITS] >> cpu % LONG_BITS & 1)
			cpuset_add(&mask, cpu);

	struct cpuset usable = mask;

	cpuset_intersect(&usable, &kernel->state.online);
	if (cpuset_next(&usable, 0) < 0)
		return -EINVAL;
	r = affinity_pin(&kernel->host, task, &usable);
	if (r < 0)
		return r;
	/* Events that were opened since the last schedule need a share for the old CPU first. */
	domains_update(kernel, task);
	affinity_set(&kernel->affinities, task, &mask);
	domains_warn_of_heir(kernel, task, cpuset_next(&usable, 0));
	domains_update(kernel, task);
	return 0;
}
