/* The text of a profile and of all its layers, as sections of keys and values. */
#pragma once

#include "base/error.h"
#include "base/map.h"

enum section_kind {
	SECTION_MACHINE,
	SECTION_PMU,
	SECTION_TEMPLATE,
	SECTION_TOPOLOGY,
	SECTION_CACHE,
	SECTION_NODE,
	SECTION_CPUS,
	SECTION_CPUINFO,
	SECTION_CPUID,
	SECTION_SYS,
	SECTION_WORKLOAD,
	SECTION_PHASE,
	SECTION_KINDS
};

#define EVERY_CORE_PMU "@core"

/* One "key = value" line. */
struct entry {
	const char *key; /* Its keywords are in lower case; a file's has no "./". */
	const char *value;
	struct where where;
	uint32_t layer;        /* One number for each file and each --set; higher is later. */
	const struct key *row; /* Its row in the table of keys. NULL for a file. */
};

DEFINE_VEC(entries, struct entry);

/* The versions of Linux from @since up to, but without, @before. 0 leaves that end open. */
struct kernel_range {
	int since;
	int before;
};

/* The text between a section's brackets, such as "pmu cpu" or "template amd-core since 6.12". */
struct section_header {
	enum section_kind kind;
	const char *name; /* "" for the kinds that have none. */
	struct kernel_range kernels;
};

struct section {
	enum section_kind kind;
	const char *name;            /* "" for the kinds that have none. */
	struct kernel_range kernels; /* Only the section of a layer has any. */
	struct where where;
	struct entries keys;  /* Earlier layers first. */
	struct entries files; /* Likewise. */
	bool removed;
};

/* Set @arena, which receives every string, and @schema. The rest starts as zero. */
struct document {
	struct arena *arena;
	const struct schema *schema;
	VEC(struct section *) sections; /* In the order of first mention. */
	struct map by_name[SECTION_KINDS];
	uint32_t layers;
	int kernel;        /* The version of Linux that layers are merged for. */
	bool only_encodes; /* What only a running machine needs is left out: see is_for_opens. */
};

void document_free(struct document *document);

/* NULL if there is none, or it was removed. */
struct section *document_find(const struct document *document, enum section_kind kind,
			      const char *name);
/* Its [machine], or NULL. */
const struct section *document_machine(const struct document *document);
/* Finds the section or adds it. One that is for some kernels only is always added anew. */
struct section *document_open(struct document *document, const struct section_header *header,
			      struct where where);
/*
 * Lays @layer's sections over @document's. Those for some kernels only come last, each as a layer
 * of its own, or not at all if document->kernel is not among them. It takes @layer's entries.
 */
void document_merge(struct document *document, struct document *layer);

/* Whether its header says "since" or "before". */
bool section_is_conditional(const struct section *section);
/* The entry that wins, or NULL if there is none or its value is empty. @section may be NULL. */
const struct entry *section_get(const struct section *section, const char *key);
/* The entries of a key that repeats, in the order in which they are tried. On the heap. */
struct entries section_get_all(const struct section *section, const char *key);
