/* All that is known of one machine: read/ fills it, infer/ adds to it, and emit/ writes it. */
#pragma once

#include "capture/capture.h"
#include "capture/names.h"
#include "capture/summary.h"
#include "fs/tree.h"

#define BUS_PATH "sys/bus/event_source/devices"
#define CPU_PATH "sys/devices/system/cpu"
#define NODE_PATH "sys/devices/system/node"
#define SYSCTL_PATH "proc/sys/kernel"
#define CPUINFO_PATH "proc/cpuinfo"

struct dump_pmu {
	const char *name;
	const char *path; /* Under devices/; NULL if no source says. */
	struct tree_node *files;
	/* Files that a source names but does not show. An event may hold parameters, as ",x=?". */
	struct tree_node *listed;
	int counters; /* These are 0 unless the kernel's log gives them. */
	int fixed_counters;
	bool has_fixed_counters; /* It gives that number, which may be 0. */
	int all_counters;        /* For a driver that logs only the sum of the two. */
	bool cannot_sample;
	const struct pmu_def *base;          /* Its namesake in the base profile, or NULL. */
	const struct driver_files *template; /* The one that gave it files, or NULL. */
	bool is_from_base;                   /* Only the base has it. */
};

struct dump {
	/* "sys" and "proc" hold files by their real paths; "pmus" has a directory for each PMU. */
	struct tree *tree;
	VEC(struct dump_pmu *) pmus;
	struct map by_name;
	struct map whole; /* The numbers of the directories that were seen whole. */
	bool lists_all_pmus;
	bool lists_top_pmus;   /* All that lie directly in /sys/devices. */
	bool lists_all_events; /* So a PMU that it lacks has none. */
	/* The generic and cache events that "perf list" shows. Only their ids are known. */
	struct mappings listed_generics;
	bool lists_all_hardware_events;
	bool lists_all_cache_events;
	bool has_core_pmu; /* A source says one of these two outright. */
	bool lacks_core_pmu;
	struct strings absent_pmus; /* Patterns of the names that an error shows to be missing. */
	/* The levels, caches and nodes that it lacks are unknown, not absent. */
	bool topology_is_partial;
	struct cpu_summary summary;
	struct dump_leaves *leaves; /* What CPUID answers, or NULL. See leaves.h. */
	int kernel;                 /* As LINUX() gives it, or 0. */
	bool has_backports;         /* The kernel is Red Hat's or SUSE's. */
	/* Stands in for @cpuid where only the vendor or family is known. */
	const char *likely_cpuid;
	bool contradicts_base; /* The base profile has another CPU. */
	bool had_event_directories;
	bool cpuinfo_is_pattern; /* Its counts and ids are not this machine's, nor are its CPUs. */
	const char *cpuid;       /* As PERF_CPUID spells it, or NULL. */
	const char *model;       /* NULL unless a source other than /proc/cpuinfo names it. */
	struct strings notes;
	struct strings line_notes;
	struct map note_counts;
};

/* The most bytes that are kept of a file with this name. */
size_t dump_size_limit(const char *name);

/* Only the first few notes of one format are kept. */
PRINTF_LIKE(2, 3) void dump_note(struct dump *dump, const char *format, ...);
/* A note on the lines of a text, which the profile does not repeat. */
void dump_note_lines(struct dump *dump, const char *text);
/* One note for many PMUs: "@text: a, b and 3 more". None if @names is empty. */
void dump_note_names(struct dump *dump, const char *text, const struct strings *names);

/* Finds the PMU or adds it. NULL, with a note, if no PMU can have that name. */
struct dump_pmu *dump_add_pmu(struct dump *dump, const char *name);
/* NULL if there is none. */
struct dump_pmu *dump_find_pmu(const struct dump *dump, const char *name);
/* Records that no PMU's name fits @pattern. False if there are too many such records. */
bool dump_rule_out_pmu(struct dump *dump, const char *pattern);
bool dump_pmu_is_ruled_out(const struct dump *dump, const char *name);
/* Takes the PMU's path from the target of its link on the bus. */
void dump_place_pmu(struct dump *dump, struct dump_pmu *pmu, const char *target);
/* Records that the PMU has a file or directory at @path. NULL if it can't have one there. */
struct tree_node *dump_list_name(struct dump *dump, struct dump_pmu *pmu, const char *path,
				 enum tree_node_kind kind);
/* Whether a source shows or names the file at @path in the PMU. */
bool dump_pmu_has(const struct dump_pmu *pmu, const char *path);
/* Whether a source shows that the PMU lacks it. */
bool dump_pmu_lacks(const struct dump *dump, const struct dump_pmu *pmu, const char *path);
/* Its directory under devices/. */
const char *dump_pmu_path(const struct dump_pmu *pmu);
/* Whether the file at @path in a PMU is one that a profile's keys give, or that is left out. */
bool pmu_file_is_derived(const char *path);
/* The highest CPU in any PMU's "cpumask" or "cpus", or -1. */
int dump_last_pmu_cpu(const struct dump *dump);

/* NULL, with a note, if it can't be kept. Padding with NULs is dropped. */
struct tree_node *dump_put(struct dump *dump, struct tree_node *directory, const char *path,
			   enum tree_node_kind kind, const char *data, size_t size);
/* A file that holds @line and a newline, unless it already does so but for white space. */
struct tree_node *dump_put_line(struct dump *dump, struct tree_node *directory, const char *path,
				const char *line);
/* Copies a node of any tree, without what a directory holds. */
struct tree_node *dump_copy(struct dump *dump, struct tree_node *directory, const char *path,
			    const struct tree_node *from);

/* Takes the version from a release such as "6.8.0-45-generic", and says whether it is one. */
bool dump_set_kernel(struct dump *dump, const char *release);

/* Drops what lscpu said, since it is of another machine. */
void dump_forget_summary(struct dump *dump);

/* What a directory that was seen whole lacks, the machine lacks. */
void dump_mark_whole(struct dump *dump, const struct tree_node *directory);
bool dump_is_whole(const struct dump *dump, const struct tree_node *directory);

/* The node at @path from the root, or NULL. */
struct tree_node *dump_find(const struct dump *dump, const char *path);
/* The same for a loop over a directory: an empty one stands in for NULL. */
const struct tree_node *dump_directory(const struct dump *dump, const char *path);
/* Whether a node of a dump is as good as the one that pmufs made, which may be NULL. */
bool dump_node_equals(const struct tree_node *dumped, const struct tree_node *made);

/* The trimmed text of a file, which lives as long as @dump; NULL if there is no such file. */
const char *dump_line(struct dump *dump, const struct tree_node *directory, const char *path);
/* Whether the file is there and holds one number. */
bool dump_number(const struct tree_node *directory, const char *path, int64_t *ret);
/* Whether the file is there and holds a list of CPUs. */
bool dump_list(const struct tree_node *directory, const char *path, struct cpuset *ret);
/* Whether the file is there and holds a hex mask of CPUs. */
bool dump_mask(const struct tree_node *directory, const char *path, struct cpuset *ret);

/* The text of /proc/cpuinfo, or "". */
const char *dump_cpuinfo(const struct dump *dump);
/* The value of its first line that has @key, which lives as long as @dump; or NULL. */
const char *dump_cpuinfo_value(struct dump *dump, const char *key);
