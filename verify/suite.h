/* A machine, and the cases to run on it. */
#pragma once

#include "emu/profile/profile.h"
#include "fs/tree.h"
#include "verify/cases.h"

enum suite_origin {
	SUITE_NAMED,  /* On the command line. */
	SUITE_LISTED, /* By --all. */
	SUITE_GENERATED,
};

/* All zero is an empty one. */
struct suite {
	struct machine *machine;
	struct tree *tree;
	struct cases cases;
	enum suite_origin origin;
	uint64_t seed; /* Of a generated machine. */
	struct arena arena;
};

#define AUTO_SUITE AUTO(suite_free)

/* Loads the machine and renders its tree. It lists no cases. */
int suite_load(struct suite *suite, const struct profile_request *request, struct error *err);
void suite_free(struct suite *suite);

/* "MACHINE EVENT", on the heap. A CASE_CPUMASK has words after it, to tell it from its sibling. */
char *case_name(const struct suite *suite, const struct test_case *test);
