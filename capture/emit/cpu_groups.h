/* Groups of CPUs: from a dump's lists, to the GROUPS of a profile. */
#pragma once

#include "capture/emit/emit.h"
#include "emu/machine/cpu_partition.h"

/* Puts @cpu, and those of @mates that have no group yet, into a new one. */
void grouping_add(const struct lift *lift, int32_t *of, int cpu, const struct cpuset *mates);
/* Whether @of and @other divide the CPUs that are online and in @among in the same way. */
bool grouping_agrees(const struct lift *lift, const int32_t *of, const int32_t *other,
		     const struct cpuset *among);
/* The first level that is known and agrees with @of, or LEVELS. */
enum level grouping_find_level(const struct lift *lift, const int32_t *of,
			       const struct cpuset *among);
/* Gives each CPU of @among that has no group the group of its nearest neighbour. */
void grouping_guess(const struct lift *lift, int32_t *of, const struct cpuset *among);
/* Numbers the groups of @of in the order of their first CPUs. */
struct cpu_partition grouping_finish(struct lift *lift, const int32_t *of,
				     const struct cpuset *among);

/* Appends terms such as "0-15/2 16-23/4". */
void grouping_put(struct buf *out, const struct cpu_partition *groups);
/*
 * Writes the line "@key = LIST", unless groups->ids has those ids already. @ids is by CPU, with
 * NO_ID where the dump has none.
 */
void grouping_put_ids(struct buf *out, const char *key, struct cpu_partition *groups,
		      const int32_t *ids);

#define NO_ID INT32_MIN

/* The id in a file, or NO_ID. */
int32_t grouping_read_id(const struct tree_node *directory, const char *path);
