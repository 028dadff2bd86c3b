/* The CPUs of a dump, and how they are grouped, as far as that has been worked out. */
#pragma once

#include "capture/emit/profile_text.h"

struct dump_topology {
	struct dump *dump;
	struct arena arena;
	struct cpuset present;
	struct cpuset online;
	int cpu_limit;                       /* The highest present CPU, plus one. */
	struct tree_node **cpu_directories;  /* By CPU; NULL where the dump has none. */
	struct cpu_partition levels[LEVELS]; /* With no @of where the dump is silent. */
};

#define AUTO_DUMP_TOPOLOGY AUTO(dump_topology_free)

void dump_topology_free(struct dump_topology *topo);

/* Sets all but the levels. @text gets any list of CPUs that is too broken for a key. */
void dump_topology_find_cpus(struct dump_topology *topo, struct profile_text *text);
/* Writes the keys "offline" and "possible", where they are needed. */
void emit_cpu_lists(const struct dump_topology *topo, struct profile_text *text);
