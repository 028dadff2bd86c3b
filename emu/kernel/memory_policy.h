/*
 * NUMA memory policies, in terms of the machine's nodes. They are checked and remembered as Linux
 * does, and move no page on the host.
 */
#pragma once

#include "emu/kernel/kernel.h"
#include "emu/kernel/task.h"

/* Linux's MPOL_ values. */
enum {
	POLICY_DEFAULT,
	POLICY_PREFERRED,
	POLICY_BIND,
	POLICY_INTERLEAVE,
	POLICY_LOCAL,
	POLICY_PREFERRED_MANY,
	POLICY_WEIGHTED_INTERLEAVE,

	POLICY_BALANCING = 1 << 13,
	POLICY_RELATIVE_NODES = 1 << 14,
	POLICY_STATIC_NODES = 1 << 15,
};

/* The nodes that have memory. */
struct cpuset memory_nodes(const struct topology *topology);

/* @id names the calling task. These two give 0 or a negative errno, as set_mempolicy() and mbind()
 * do. */
int memory_policy_set(struct kernel *kernel, pid_t id, const struct memory_policy *policy);
int memory_policy_bind(struct kernel *kernel, pid_t id, uint64_t start, uint64_t size,
		       const struct memory_policy *policy);

/* The one that the range around @address was bound with, or the default. */
struct memory_policy memory_policy_at(struct kernel *kernel, pid_t id, uint64_t address);
/* The node that a page at @address would be on. */
int memory_policy_node_at(struct kernel *kernel, pid_t id, uint64_t address);
