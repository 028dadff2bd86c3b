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
	SECTION_SYS,
	SECTION_KINDS
};

#define EVERY_CORE_PMU "@core"

struct entry {
	const char *key; /* Its keywords are in lower case; a file's has no "./". */
	const char *value;
	struct where where;
	uint32_t layer; /* One number for each file and each --set; higher is later. */
	bool is_file;
};

struct entries {
	struct entry *at;
	size_t n;
	size_t room;
};

struct section {
	enum section_kind kind;
	const char *name; /* "" for the kinds that have none. */
	struct where where;
	struct entries keys;  /* Earlier layers first. */
	struct entries files; /* Likewise. */
	bool removed;
};

/* All zero but for @arena, which receives every string, is an empty document. */
struct document {
	struct arena *arena;
	VEC(struct section *) sections; /* In the order of first mention. */
	struct map by_header;
	uint32_t layers;
};

void document_free(struct document *document);

/* NULL if there is none, or it was removed. */
struct section *document_find(const struct document *document, enum section_kind kind,
			      const char *name);
/* Finds the section or adds it. */
struct section *document_open(struct document *document, enum section_kind kind, const char *name,
			      struct where where);
/* Lays @layer's sections over @document's. */
void document_merge(struct document *document, const struct document *layer);

/* Reads "pmu cpu", the text between a section's brackets. */
int header_parse(const char *header, struct arena *arena, enum section_kind *kind,
		 const char **name, struct error *err);
/* Adds a key, or refuses one that such a section does not have. The strings are copied. */
int section_add(struct section *section, struct arena *arena, const char *key, const char *value,
		struct where where, struct error *err);

/* The entry that wins, or NULL if there is none or its value is empty. @section may be NULL. */
const struct entry *section_get(const struct section *section, const char *key);
/* The entries of a key that repeats, in the order in which they are tried. On the heap. */
struct entries section_get_all(const struct section *section, const char *key);
