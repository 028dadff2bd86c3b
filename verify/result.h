/* What verify concludes of each case, and the sums of that. */
#pragma once

#include "verify/findings.h"

enum case_status {
	CASE_PASSED,
	CASE_FAILED,
	CASE_EXPECTED, /* It failed, and --expect excuses that. */
	CASE_SKIPPED,
};

struct case_result {
	const struct suite *suite;
	const struct test_case *test;
	const char *name; /* "MACHINE EVENT" */
	const struct outcome *outcome;
	enum case_status status;
	const char *same_as;     /* If it was not run: the name of the case that it repeats. */
	const char *skip_reason; /* For CASE_SKIPPED. */
	struct verify_finding *finding; /* For a failure, expected or not. */
	bool began_finding;
};

static inline bool result_is_failure(const struct case_result *result)
{
	return result->status == CASE_FAILED || result->status == CASE_EXPECTED;
}

struct case_counts {
	size_t cases;
	size_t passed;
	size_t failed;
	size_t expected;
	size_t skipped;
	size_t repeated;             /* These are in the counts above too. */
	size_t by_mistake[MISTAKES]; /* Of those that failed, expected or not. */
};

void case_counts_add(struct case_counts *counts, const struct case_result *result);
/* Appends "15 of 19 passed, 4 failed (first-range 4)". */
void case_counts_print(const struct case_counts *counts, struct buf *out);
