/* A family is PMUs whose names differ in a number and whose files agree. It becomes one section. */
#pragma once

#include "capture/drivers.h"

#define NO_TYPE (-1)

struct family_member {
	const struct dump_pmu *pmu;
	int32_t number;  /* The last one in its name, or -1. */
	int32_t type;    /* NO_TYPE if it has none that a profile can give it. */
	bool is_builtin; /* Every kernel has it. */
};

struct pmu_family {
	VEC(struct family_member) members; /* By number. */
	const char *prefix;                /* Of the names, around the number. */
	const char *suffix;
	const char *files; /* The lines that are the same for all. */

	/* family_choose_driver() sets these. */
	const char *driver;       /* A template, or NULL. */
	const char *base_keys;    /* What the base profile adds to that. */
	const char *counter_keys; /* From the kernel's log. */
	const char *generic_keys; /* From "perf list". */
	bool is_core;
	bool has_cpumask; /* These two are what its driver gives. */
	enum level scope;
};

DEFINE_VEC(pmu_families, struct pmu_family *);

/* In the order of their types. They live in @arena. */
struct pmu_families families_find(struct dump *dump, const struct drivers *drivers,
				  struct arena *arena);
/* A family of just one of the members. */
struct pmu_family *family_of_one(const struct pmu_family *family,
				 const struct family_member *member, struct arena *arena);
/* Appends the lines of the files that may differ from one member to the next. */
void family_put_varying_files(const struct pmu_family *family, const struct drivers *drivers,
			      struct buf *out);
