#include "emu/trap/call_memory.h"

#include <limits.h>
#include <unistd.h>

#include "emu/kernel/catch_up.h"
#include "emu/kernel/memory_policy.h"

enum {
	LONG_BITS = sizeof(long) * CHAR_BIT,
	/* Linux takes a mask of up to a page. */
	MAX_MASK_BITS = 4096 * CHAR_BIT,

	/* The flags of get_mempolicy(). */
	ASK_NODE = 1,
	ASK_ADDRESS = 2,
	ASK_ALLOWED = 4,

	MBIND_FLAGS = 7,
};

struct node_mask {
	unsigned long longs[MAX_MASK_BITS / LONG_BITS];
};

bool memory_calls_are_needed(const struct machine *machine)
{
	VEC_EACH(node, &machine->topology.nodes)
		if (node->id != 0)
			return true;
	return false;
}

/* These calls count one bit more than their masks have. */
static uint64_t mask_bits(uint64_t max_node)
{
	return max_node > 0 ? max_node - 1 : 0;
}

static size_t mask_size(uint64_t max_node)
{
	return (size_t)((mask_bits(max_node) + LONG_BITS - 1) / LONG_BITS * sizeof(long));
}

/* @args are the mode, the mask's address and its size. */
static int read_policy(const struct call *call, const uint64_t *args, struct memory_policy *ret)
{
	const uint64_t bits = mask_bits(args[2]);
	struct node_mask mask;

	*ret = (struct memory_policy){ .mode = (int)args[0] };
	if (!args[1] || bits == 0)
		return 0;
	if (bits > MAX_MASK_BITS)
		return -EINVAL;

	const int r = call_read_memory(call, args[1], mask.longs, mask_size(args[2]));

	if (r < 0)
		return r;
	for (int node = 0; node < (int)bits; node++) {
		if (!(mask.longs[node / LONG_BITS] & 1UL << node % LONG_BITS))
			continue;
		if (node >= MAX_NODES)
			return -EINVAL;
		cpuset_add(&ret->nodes, node);
	}
	return 0;
}

/* The host's answer is of more use to a process that we can't reach than an error. */
static int64_t reply_for(int result)
{
	return result == -EACCES ? REPLY_CONTINUE : result;
}

int64_t call_set_mempolicy(const struct call *call)
{
	struct memory_policy policy;
	const int r = read_policy(call, call->args, &policy);

	if (r < 0)
		return reply_for(r);

	HOLD_LOCK(call->emulator);

	catch_up_on_tasks(call->emulator->kernel);
	return memory_policy_set(call->emulator->kernel, call->thread, &policy);
}

int64_t call_mbind(const struct call *call)
{
	const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
	const uint64_t start = call->args[0];
	const uint64_t size = (call->args[1] + page - 1) & ~(page - 1);
	struct memory_policy policy;
	const int r = read_policy(call, call->args + 2, &policy);

	if (r < 0)
		return reply_for(r);
	if (((uint32_t)call->args[5] & ~(uint32_t)MBIND_FLAGS) || start % page != 0 ||
	    start + size < start)
		return -EINVAL;

	HOLD_LOCK(call->emulator);

	catch_up_on_tasks(call->emulator->kernel);
	return memory_policy_bind(call->emulator->kernel, call->thread, start, size, &policy);
}

/* With ASK_NODE, the mode's place holds a node. */
static int look_up_policy(const struct call *call, struct memory_policy *ret)
{
	struct kernel *kernel = call->emulator->kernel;
	const uint64_t address = call->args[3];
	const uint64_t flags = call->args[4];
	HOLD_LOCK(call->emulator);

	catch_up_on_tasks(kernel);
	if (flags == ASK_ALLOWED) {
		*ret = (struct memory_policy){ .nodes = memory_nodes(
						       &kernel->state.machine->topology) };
		return 0;
	}
	if (flags & ~(uint64_t)(ASK_NODE | ASK_ADDRESS) || (address && !(flags & ASK_ADDRESS)))
		return -EINVAL;
	if (flags & ASK_ADDRESS)
		*ret = memory_policy_at(kernel, call->thread, address);
	else
		*ret = tasks_memory_policy_of(kernel->tasks, call->thread);
	if (flags == ASK_NODE && ret->mode != POLICY_INTERLEAVE &&
	    ret->mode != POLICY_WEIGHTED_INTERLEAVE)
		return -EINVAL;
	if (flags & ASK_NODE)
		ret->mode = memory_policy_node_at(kernel, call->thread, address);
	return 0;
}

static int write_policy(const struct call *call, const struct memory_policy *policy)
{
	struct node_mask mask = { 0 };

	if (call->args[0]) {
		const int r =
			call_write_memory(call, call->args[0], &policy->mode, sizeof(policy->mode));

		if (r < 0)
			return r;
	}
	if (!call->args[1])
		return 0;
	CPUSET_EACH(node, &policy->nodes)
		mask.longs[node / LONG_BITS] |= 1UL << node % LONG_BITS;
	return call_write_memory(call, call->args[1], mask.longs, mask_size(call->args[2]));
}

int64_t call_get_mempolicy(const struct call *call)
{
	const struct topology *topology = &call->emulator->kernel->state.machine->topology;
	const uint64_t last_node = (uint64_t)topology->nodes.at[topology->nodes.n - 1].id;
	const uint64_t max_node = call->args[2];
	struct memory_policy policy;

	if (call->args[1] && (max_node <= last_node || mask_bits(max_node) > MAX_MASK_BITS))
		return -EINVAL;

	const int r = look_up_policy(call, &policy);

	if (r < 0)
		return r;
	return reply_for(write_policy(call, &policy));
}
