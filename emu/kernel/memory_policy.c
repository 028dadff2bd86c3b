#include "emu/kernel/memory_policy.h"

enum {
	MODE_FLAGS = POLICY_BALANCING | POLICY_RELATIVE_NODES | POLICY_STATIC_NODES,
	/* We hear of no munmap(), so the oldest ranges make room for new ones. */
	MAX_BOUND_RANGES = 256,
};

struct bound_range {
	pid_t process;
	uint64_t start;
	uint64_t end;
	struct memory_policy policy;
};

struct bound_ranges {
	struct bound_range at[MAX_BOUND_RANGES];
	size_t added;
};

struct cpuset memory_nodes(const struct topology *topology)
{
	struct cpuset nodes = { 0 };

	VEC_EACH(node, &topology->nodes)
		if (node->memory > 0)
			cpuset_add(&nodes, node->id);
	return nodes;
}

static int check_mode(const struct machine *machine, const struct memory_policy *policy)
{
	const int mode = policy->mode & ~MODE_FLAGS;
	const int flags = policy->mode & MODE_FLAGS;
	const bool is_newer = machine->kernel >= LINUX_6_12;
	const bool has_nodes = cpuset_count(&policy->nodes) > 0;

	if (mode < 0 || mode > (is_newer ? POLICY_WEIGHTED_INTERLEAVE : POLICY_PREFERRED_MANY))
		return -EINVAL;
	if ((flags & POLICY_STATIC_NODES) && (flags & POLICY_RELATIVE_NODES))
		return -EINVAL;
	if ((flags & POLICY_BALANCING) && mode != POLICY_BIND &&
	    !(is_newer && mode == POLICY_PREFERRED_MANY))
		return -EINVAL;
	if (mode == POLICY_DEFAULT)
		return has_nodes ? -EINVAL : 0;
	if (mode == POLICY_LOCAL || (mode == POLICY_PREFERRED && !has_nodes))
		return has_nodes || flags ? -EINVAL : 0;
	return has_nodes ? 0 : -EINVAL;
}

/* The nodes that the policy takes memory from. */
static struct cpuset usable_nodes(const struct topology *topology,
				  const struct memory_policy *policy)
{
	struct cpuset nodes = memory_nodes(topology);
	const int count = cpuset_count(&nodes);
	struct cpuset places = { 0 };
	int place = 0;

	if (!(policy->mode & POLICY_RELATIVE_NODES) || count == 0) {
		cpuset_intersect(&nodes, &policy->nodes);
		return nodes;
	}
	CPUSET_EACH(relative, &policy->nodes)
		cpuset_add(&places, relative % count);
	CPUSET_EACH(node, &nodes)
		if (!cpuset_has(&places, place++))
			cpuset_remove(&nodes, node);
	return nodes;
}

/* Gives the policy as get_mempolicy() will show it. */
static int settle(const struct machine *machine, const struct memory_policy *asked,
		  struct memory_policy *ret)
{
	const struct cpuset nodes = usable_nodes(&machine->topology, asked);
	const int first = cpuset_next(&nodes, 0);
	const int r = check_mode(machine, asked);

	if (r < 0)
		return r;
	*ret = *asked;
	if (cpuset_count(&asked->nodes) == 0) {
		ret->mode = (asked->mode & ~MODE_FLAGS) == POLICY_DEFAULT ? POLICY_DEFAULT
									  : POLICY_LOCAL;
		return 0;
	}
	if (first < 0)
		return -EINVAL;
	if (asked->mode & (POLICY_STATIC_NODES | POLICY_RELATIVE_NODES))
		return 0;
	ret->nodes = nodes;
	if (asked->mode == POLICY_PREFERRED) {
		ret->nodes = (struct cpuset){ 0 };
		cpuset_add(&ret->nodes, first);
	}
	return 0;
}

int memory_policy_set(struct kernel *kernel, pid_t id, const struct memory_policy *policy)
{
	struct task *task = tasks_get(kernel->tasks, id);
	struct memory_policy settled;
	const int r = settle(kernel->state.machine, policy, &settled);

	if (r < 0)
		return r;
	if (!task)
		return -ESRCH;
	task_set_memory_policy(task, &settled);
	return 0;
}

int memory_policy_bind(struct kernel *kernel, pid_t id, uint64_t start, uint64_t size,
		       const struct memory_policy *policy)
{
	const struct task *task = tasks_get(kernel->tasks, id);
	struct memory_policy settled;
	const int r = settle(kernel->state.machine, policy, &settled);

	if (r < 0)
		return r;
	if (!task)
		return -ESRCH;
	if (!kernel->bound_ranges)
		kernel->bound_ranges = arena_alloc(&kernel->arena, 1, sizeof(struct bound_ranges));
	kernel->bound_ranges->at[kernel->bound_ranges->added++ % MAX_BOUND_RANGES] =
		(struct bound_range){ task->process, start, start + size, settled };
	return 0;
}

struct memory_policy memory_policy_at(struct kernel *kernel, pid_t id, uint64_t address)
{
	const struct bound_ranges *ranges = kernel->bound_ranges;
	const struct task *task = tasks_get(kernel->tasks, id);

	for (size_t age = 1; ranges && task && age <= MIN(ranges->added, MAX_BOUND_RANGES); age++) {
		const struct bound_range *range =
			&ranges->at[(ranges->added - age) % MAX_BOUND_RANGES];

		if (range->process == task->process && address >= range->start &&
		    address < range->end)
			return range->policy;
	}
	return (struct memory_policy){ .mode = POLICY_DEFAULT };
}

int memory_policy_node_at(struct kernel *kernel, pid_t id, uint64_t address)
{
	const struct topology *topology = &kernel->state.machine->topology;
	struct memory_policy policy = memory_policy_at(kernel, id, address);
	struct cpuset nodes = memory_nodes(topology);
	struct cpuset cpus;

	if (policy.mode == POLICY_DEFAULT)
		policy = tasks_memory_policy_of(kernel->tasks, id);
	if (cpuset_count(&policy.nodes) > 0)
		nodes = usable_nodes(topology, &policy);
	tasks_usable_cpus_of(kernel->tasks, id, &cpus);

	const int local = topology_id(topology, LEVEL_NODE, cpuset_next(&cpus, 0));

	return cpuset_has(&nodes, local) ? local : MAX(cpuset_next(&nodes, 0), 0);
}
