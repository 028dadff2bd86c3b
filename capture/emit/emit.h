/* What the parts of capture_write() share. */
#pragma once

#include "capture/emit/ini.h"

/* A [cpus LIST] section. */
struct cpu_section {
	const char *list;
	struct buf keys;
};

struct lift {
	struct dump *dump;
	const char *bundled;
	struct arena arena;
	struct tree_node *cpus;  /* devices/system/cpu, or NULL. */
	struct tree_node *nodes; /* Likewise. */
	bool borrows_cpuinfo;
	const char *cpuid; /* "" if unknown. */

	struct cpuset present;
	struct cpuset online;
	int cpu_limit;
	struct tree_node **cpu_directories;  /* By CPU; NULL where the dump has none. */
	struct cpu_partition levels[LEVELS]; /* With no @of where the dump is silent. */
	struct machine *shape; /* The topology as it loads, and every driver's template. */
	struct tree *plain;    /* Its tree: the files that pmufs makes unasked. */

	/* The text, in its order. */
	struct strings includes;
	struct buf machine;
	struct buf topology;
	struct buf parts; /* Caches and nodes. */
	VEC(struct cpu_section *) sections;
	struct map section_by_list;
	struct buf cpuinfo;
	struct buf pmus;
	struct buf sys;
};

/* A PMU with no keys, in lift->shape. */
#define PLAIN_PMU "plain"

/* Loads a profile's text. */
int lift_load(const struct lift *lift, const char *text, struct machine **ret, struct error *err);
/* Gives a file of the dump outright, by its path under sys/. */
void lift_sys_file(struct lift *lift, const struct tree_node *node);

void dump_fill(struct dump *dump, const struct machine *base, struct tree *tree,
	       bool *borrows_cpuinfo);

void lift_topology(struct lift *lift);
/* The nodes of the CPUs, for lift->levels; then, once the sockets are known, the rest. */
void lift_find_nodes(struct lift *lift);
void lift_nodes(struct lift *lift);
void lift_caches(struct lift *lift);

/* The dump's CPU id, as PERF_CPUID spells it, or "". */
const char *lift_find_cpuid(struct lift *lift);
/* The value of the first line of /proc/cpuinfo that has @key, or NULL. */
const char *lift_cpuinfo_value(struct lift *lift, const char *key);
/* Names the bundled machine that has the same CPU, if there is one. */
void lift_suggest_base(struct lift *lift);
/* These need lift->shape. */
void lift_cpuinfo(struct lift *lift);
void lift_cpu_files(struct lift *lift);
void lift_pmus(struct lift *lift);

/* Gives @key to each CPU that has a value: a file's bytes. */
void lift_per_cpu(struct lift *lift, const char *key, const char *const *values);
