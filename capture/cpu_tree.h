/*
 * Writes the files of CPUs and nodes for facts that came in another form. A file that the dump has
 * already stays as it is.
 */
#pragma once

#include "capture/dump.h"

/* Gives the file at the printed path the line @value. */
PRINTF_LIKE(3, 4) void cpu_tree_put(struct dump *dump, const char *value, const char *format, ...);
/* The same for a list of CPUs. */
PRINTF_LIKE(3, 4)
void cpu_tree_put_list(struct dump *dump, const struct cpuset *cpus, const char *format, ...);
/* Gives each of @cpus the file at @path in its directory. */
void cpu_tree_put_each(struct dump *dump, const struct cpuset *cpus, const char *path,
		       const char *value);

/* Makes @cpus one group of the level. */
void cpu_tree_put_group(struct dump *dump, enum level level, const struct cpuset *cpus, int id);
/* Makes @cpus share their cache number @index, which lscpu calls @name. @kib may be 0. */
void cpu_tree_put_cache(struct dump *dump, const struct cpuset *cpus, int index, const char *name,
			uint64_t kib);
/* Whether lscpu would give a cache this name. */
bool is_cache_name(const char *name);

/*
 * Cuts the next group off @rest: its first CPU, and all others with the same number in @ids, which
 * is by CPU. Gives that first CPU, or -1 if @rest is empty.
 */
int cpus_next_group(struct cpuset *rest, const int64_t *ids, struct cpuset *ret);
/* CPUs 0 to @count - 1. */
struct cpuset cpus_up_to(int count);
