/* Building groups of CPUs. Internal to the topology. */
#pragma once

#include "emu/machine/topology.h"

/* For every CPU that a machine may have, -1. */
int32_t *partition_new_map(struct arena *arena, int cpu_limit);
/*
 * Completes @groups from its @of, which may skip numbers. Groups keep their order, and take
 * their numbers as ids.
 */
void partition_finish(struct cpu_partition *groups, struct arena *arena, int cpu_limit);
/* A copy of @from, for the CPUs in @among. */
void partition_copy(struct cpu_partition *groups, const struct cpu_partition *from,
		    const struct cpuset *among, struct arena *arena, int cpu_limit);
/* Reads GROUPS terms, such as "0-15/2 16-23/4", into @of, which holds MAX_CPUS. */
int partition_parse(const struct entry *entry, int32_t *of, struct error *err);
/* Gives the groups the ids that @entry lists, if it is not NULL. */
int partition_read_ids(struct cpu_partition *groups, const struct entry *entry, struct arena *arena,
		       struct error *err);
/* The level that @word names, or LEVELS. */
enum level level_by_name(const char *word);

/* These complete a topology whose CPUs and other levels are known. */
int caches_build(const struct document *document, struct arena *arena, struct topology *topology,
		 struct error *err);
int numa_build(const struct document *document, struct arena *arena, struct topology *topology,
	       struct error *err);
