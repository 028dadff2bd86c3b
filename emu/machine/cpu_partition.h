/* A division of CPUs into groups, such as the cores or the sockets. */
#pragma once

#include "base/cpuset.h"
#include "emu/profile/document.h"

/* CPUs in groups, numbered from 0. No group is empty. */
struct cpu_partition {
	int count;
	int32_t *of;        /* By CPU: its group, or -1. */
	int32_t *ids;       /* By group: the id that sysfs shows. */
	int32_t *start;     /* By group, and one more: where its CPUs begin in @cpus. */
	int32_t *cpus;      /* Ascending within a group. */
	const char **lists; /* By group, as "0-3,8". Only a level from the cluster up has them. */
	bool hidden;        /* The level has no files. */
};

/* A group's lowest CPU. */
int partition_leader(const struct cpu_partition *groups, int group);
/* Whether @cpu is the lowest of a group. */
bool partition_is_leader(const struct cpu_partition *groups, int cpu);
/* The CPUs of a group that are in @among. */
void partition_cpus(const struct cpu_partition *groups, int group, const struct cpuset *among,
		    struct cpuset *ret);
/* The lowest of them, or -1. */
int partition_first(const struct cpu_partition *groups, int group, const struct cpuset *among);
/* Appends all the CPUs of a group, as "0-3,8". */
void partition_print(const struct cpu_partition *groups, int group, struct buf *out);

/* The rest builds a partition. */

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
/*
 * Reads GROUPS terms, such as "0-15/2 16-23/4", into @of, an empty array on the heap: the group of
 * each CPU up to the last that is listed, or -1.
 */
int partition_parse(const struct entry *entry, struct numbers *of, struct error *err);
/* As partition_new_map(), with the groups that @of has for the CPUs below @cpu_limit. */
int32_t *partition_map_of(const struct numbers *of, struct arena *arena, int cpu_limit);
/* Gives the groups the ids that @entry lists, if it is not NULL. */
int partition_read_ids(struct cpu_partition *groups, const struct entry *entry, struct arena *arena,
		       struct error *err);
