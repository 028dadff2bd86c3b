/* A machine as a list of statements, each in a form that does not depend on how it was written. */
#pragma once

#include "emu/machine/machine.h"

enum trait_kind {
	TRAIT_SETTING,
	TRAIT_TOPOLOGY,
	TRAIT_PMU,
	TRAIT_FIELD,
	TRAIT_EVENT,
	TRAIT_FILE,
	TRAIT_RULE,
	TRAIT_KINDS
};

extern const char *const trait_kind_names[TRAIT_KINDS];

struct trait {
	enum trait_kind kind;
	const char *name;
	const char *value;   /* For people. */
	const char *meaning; /* Equal just if the values mean the same. */
	const char *id;      /* Tells apart those of one name; mostly "". */
	bool is_derived;     /* It adds nothing to the others, except where its meaning changed. */
};

/* Set @arena, which receives the array and its strings; these may also point into the machine. */
struct traits {
	struct trait *at;
	size_t n;
	size_t room;
	struct arena *arena;
};

/* All but the PMUs. */
void traits_of_machine(const struct machine *machine, struct traits *out);
/* What the instances of a PMU share. */
void traits_of_def(const struct pmu_def *def, struct traits *out);
/* The part of those that is one key with one value, each as a profile spells it. */
void traits_of_driver_keys(const struct driver *driver, struct traits *out);
/* What each instance has for itself. */
void traits_of_instance(const struct machine *machine, const struct pmu *pmu, struct traits *out);

/* Adds one whose value is its meaning. The result is valid until the next is added. */
PRINTF_LIKE(4, 5)
struct trait *trait_add(struct traits *traits, enum trait_kind kind, const char *name,
			const char *format, ...);
/* A file's text without the spaces at its ends, or the words that make one of another kind. */
const char *trait_file_text(const struct file *file, const struct placeholders *placeholders,
			    struct arena *arena);

/* Appends "L1d" or "L3". */
void cache_print_name(const struct cache *cache, struct buf *out);
