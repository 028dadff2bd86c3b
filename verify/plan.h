/* What a run of verify is asked to do: its settings, its machines and their cases. */
#pragma once

#include "cli/arguments.h"
#include "emu/machine/machine.h"
#include "fs/tree.h"
#include "verify/cases.h"

struct settings {
	const struct arguments *arguments;
	uint64_t jobs;
	uint64_t timeout; /* In seconds. */
	int messages;     /* The file that takes the workers' standard error. */
	bool from_stdout;
	bool no_fuse;
};

/* A machine, and the cases to run on it. All zero is an empty one. */
struct suite {
	struct machine *machine;
	struct tree *tree;
	struct cases cases;
	struct buf profile; /* Empty unless it was generated, */
	uint64_t seed;      /* from this. */
	struct arena arena;
};

#define AUTO_SUITE AUTO(suite_free)

void suite_free(struct suite *suite);
/* Loads suite->profile, with the command line's layers. It lists no cases. */
int suite_load_text(struct suite *suite, const struct arguments *arguments, const char *name,
		    struct error *err);
/* "MACHINE EVENT", on the heap. */
char *case_name(const struct suite *suite, const struct test_case *test);

struct plan {
	const struct arguments *arguments;
	VEC(struct suite) named;
	uint64_t first_seed;
	uint64_t generated;
	size_t total; /* Cases. */
};

#define AUTO_PLAN AUTO(plan_free)

/* Fills the zeroed @ret. Any machine that can't be loaded shows here, before a case is run. */
int plan_make(const struct arguments *arguments, struct plan *ret, struct error *err);
void plan_free(struct plan *plan);

typedef int (*suite_fn)(void *data, const struct suite *suite, struct error *err);

/* Visits each machine that has cases, until one visit fails. */
int plan_each(const struct plan *plan, suite_fn visit, void *data, struct error *err);
