/* Many machines have the same PMUs, and a parser that sees the same files does the same thing. */
#pragma once

#include "verify/outcome.h"
#include "verify/suite.h"

/* The first of some cases that repeat each other, which is the only one that is run. */
struct original {
	const struct test_case *test;
	const char *name;
	struct outcome outcome; /* The caller fills it in. */
};

/* All zero knows no cases. */
struct repeats {
	struct map by_key;
	const struct pmu_def *last_def;
	const char *last_def_key;
	struct arena arena;
};

/* If @test repeats no earlier case, it becomes an original itself, and must outlive @repeats. */
struct original *repeats_find(struct repeats *repeats, const struct suite *suite,
			      const struct test_case *test);
/* The original's outcome, in the type numbers of @test's machine. */
struct outcome repeats_outcome(const struct original *original, const struct test_case *test);
void repeats_free(struct repeats *repeats);
