/* The results as JUnit XML: a test suite for each machine. */
#pragma once

#include "verify/result.h"

/* Appends a <testcase>. @explanation is that of a failure. */
void junit_add_case(struct buf *cases, const struct case_result *result, const char *explanation);
/* Appends a <testsuite> around @cases. */
void junit_add_suite(struct buf *suites, const char *name, const struct case_counts *counts,
		     const struct buf *cases);
int junit_write(const char *path, const struct case_counts *total, const struct buf *suites,
		struct error *err);
