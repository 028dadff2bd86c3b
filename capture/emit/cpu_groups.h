/*
 * Groups of CPUs: from a dump's lists to the GROUPS of a profile. An array called @of gives each
 * CPU's group, or -1.
 */
#pragma once

#include "capture/emit/dump_topology.h"
#include "emu/machine/cpu_partition.h"

/* Puts @cpu, and those of @mates that have no group yet, into a new one. */
void cpu_groups_add(const struct dump_topology *topo, int32_t *of, int cpu,
		    const struct cpuset *mates);
/* Whether @of and @other divide the CPUs that are online and in @among in the same way. */
bool cpu_groups_agrees(const struct dump_topology *topo, const int32_t *of, const int32_t *other,
		       const struct cpuset *among);
/* The first level that is known and agrees with @of, or LEVELS. */
enum level cpu_groups_find_level(const struct dump_topology *topo, const int32_t *of,
				 const struct cpuset *among);
/* Gives each CPU of @among that has no group the group of its nearest neighbour. */
void cpu_groups_guess(const struct dump_topology *topo, int32_t *of, const struct cpuset *among);
/* Numbers the groups of @of in the order of their first CPUs. */
struct cpu_partition cpu_groups_finish(struct dump_topology *topo, const int32_t *of,
				       const struct cpuset *among);

/* Appends terms such as "0-15/2 16-23/4". */
void cpu_groups_put(struct buf *out, const struct cpu_partition *groups);
/*
 * Writes the line "@key = LIST", unless groups->ids has those ids already. @ids is by CPU, with
 * NO_ID where the dump has none.
 */
void cpu_groups_put_ids(struct buf *out, const char *key, struct cpu_partition *groups,
			const int32_t *ids);

#define NO_ID INT32_MIN

/* The id in a file, or NO_ID. */
int32_t cpu_groups_read_id(const struct tree_node *directory, const char *path);
