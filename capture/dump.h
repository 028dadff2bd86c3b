/* What the readers fill, and the writer lifts. */
#pragma once

#include "base/text.h"
#include "capture/capture.h"
#include "fs/tree.h"

#define BUS_PATH "sys/bus/event_source/devices"
#define CPU_PATH "sys/devices/system/cpu"
#define NODE_PATH "sys/devices/system/node"

struct dump_pmu {
	const char *name;
	const char *path; /* Under devices/; NULL if no source says. */
	/* A directory that is_opaque was seen whole: what it lacks, the machine lacks. */
	struct tree_node *files;
	const struct pmu_def *base; /* Its namesake in the base profile, or NULL. */
	bool is_borrowed;           /* Only the base has it. */
};

struct dump {
	/* "sys" and "proc" hold files by their real paths; "pmus" has a directory for each PMU. */
	struct tree *tree;
	VEC(struct dump_pmu *) pmus;
	struct map by_name;
	bool lists_all_pmus;
	bool had_event_directories;
	const char *cpuid; /* These two are NULL unless a source gives them outright. */
	const char *model;
	struct strings notes;
	struct map note_counts;
};

/* Shell patterns, with @(a|b), for the files outside PMUs that are kept. Ends in NULL. */
extern const char *const dump_patterns[];
/* A pattern for the files of the device that holds a PMU. */
extern const char dump_device_pattern[];

bool dump_pattern_fits(const char *pattern, const char *path);

/* The most bytes that are kept of a file with this name. */
size_t dump_size_limit(const char *name);

/* Only the first few notes of one format are kept. */
PRINTF_LIKE(2, 3) void dump_note(struct dump *dump, const char *format, ...);
/* One note for many PMUs: "@text: a, b and 3 more". None if @names is empty. */
void dump_note_names(struct dump *dump, const char *text, const struct strings *names);

/* Finds the PMU or adds it. NULL, with a note, if no PMU can have that name. */
struct dump_pmu *dump_add_pmu(struct dump *dump, const char *name);
/* Takes the PMU's path from the target of its link on the bus. */
void dump_place_pmu(struct dump *dump, struct dump_pmu *pmu, const char *target);

/* NULL, with a note, if it can't be kept. Padding with NULs is dropped. */
struct tree_node *dump_put(struct dump *dump, struct tree_node *directory, const char *path,
			   enum tree_node_kind kind, const char *data, size_t size);
/* A file that holds @line and a newline, unless it already does so but for white space. */
struct tree_node *dump_put_line(struct dump *dump, struct tree_node *directory, const char *path,
				const char *line);
/* Copies a node of any tree, without what a directory holds. */
struct tree_node *dump_copy(struct dump *dump, struct tree_node *directory, const char *path,
			    const struct tree_node *from);

/* If every PMU has the event-folders layout, gives them the standard one and says so. */
bool dump_unfold_layout(struct dump *dump);

/* The trimmed text of a file, which lives as long as @dump; NULL if there is no such file. */
const char *dump_line(struct dump *dump, const struct tree_node *directory, const char *path);
/* Whether the file is there and holds one number. */
bool dump_number(const struct tree_node *directory, const char *path, int64_t *ret);
/* Whether the file is there and holds a list of CPUs. */
bool dump_list(const struct tree_node *directory, const char *path, struct cpuset *ret);
/* Whether the file is there and holds a hex mask of CPUs. */
bool dump_mask(const struct tree_node *directory, const char *path, struct cpuset *ret);
/* N of the name "@prefixN", if it is below @limit; else -1. */
int name_number(const char *name, const char *prefix, int limit);
