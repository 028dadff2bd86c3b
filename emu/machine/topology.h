/* A machine's CPUs, and how they share cores, caches, sockets and nodes. */
#pragma once

#include "emu/machine/cpu_partition.h"
#include "emu/profile/given_file.h"

enum level {
	LEVEL_THREAD,
	LEVEL_CORE,
	LEVEL_CLUSTER,
	LEVEL_CACHE, /* The last level. */
	LEVEL_DIE,
	LEVEL_NODE,
	LEVEL_SOCKET,
	LEVEL_BOOK,
	LEVEL_DRAWER,
	LEVEL_MACHINE,
	LEVELS
};

/* By enum level, and then NULL. */
extern const char *const level_names[LEVELS + 1];

/*
 * A level's files in a CPU's topology/, if it has any. Beside each mask there is a file of the same
 * name with "_list".
 */
struct level_files {
	const char *id;
	const char *masks[2];
};

extern const struct level_files level_files[LEVELS];

struct cache {
	struct where where; /* No file for a default one. */
	int level;
	const char *type; /* As sysfs spells it. */
	uint64_t size;    /* This and the next two are 0 or -1 where the profile is silent. */
	int line;
	int ways;
	struct cpu_partition groups; /* CPUs that lack the cache are in none. */
	struct files files;
};

struct numa_node {
	int id;
	int group; /* In levels[LEVEL_NODE]; -1 for a node with no CPU. */
	uint64_t memory;
	struct numbers distances; /* As given: see topology_distance(). */
	VEC(struct files) files;
};

/* A [cpus LIST] section. */
struct cpu_class {
	struct cpuset cpus;
	int32_t *turn; /* By CPU: its place in @cpus. */
	struct files files;
	struct files info; /* Placeholders, with their names as paths. */
};

struct topology {
	struct cpuset possible;
	struct cpuset present;
	struct cpuset online;                /* At boot. */
	int cpu_limit;                       /* The highest possible CPU, plus one. */
	struct cpu_partition levels[LEVELS]; /* Each covers every present CPU. */
	VEC(struct cache) caches;
	VEC(struct numa_node) nodes; /* By ascending id. Empty without NUMA. */
	VEC(struct cpu_class) classes;
};

/* The level that @word names, or LEVELS. */
enum level level_by_name(const char *word);
/* The id that sysfs shows for the group of @level that holds the present @cpu. */
int topology_id(const struct topology *topology, enum level level, int cpu);
/* Between two of topology->nodes, by index. */
int topology_distance(const struct topology *topology, size_t from, size_t to);
/* Appends "L1d" or "L3". */
void cache_print_name(const struct cache *cache, struct buf *out);
