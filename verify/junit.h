/* The results as JUnit XML: a test suite for each machine. */
#pragma once

#include "verify/explain.h"

struct case_counts {
	size_t cases;
	size_t failed;
	size_t expected; /* These failed too, and are not in @failed. */
	size_t by_mistake[MISTAKES];
};

/* Appends a <testcase>. @explanation is that of a failure. */
void junit_add_case(struct buf *cases, const struct case_result *result, const char *explanation);
/* Appends a <testsuite> around @cases. */
void junit_add_suite(struct buf *suites, const char *name, const struct case_counts *counts,
		     const struct buf *cases);
int junit_write(const char *path, const struct case_counts *total, const struct buf *suites,
		struct error *err);
