/* One run of the program under test. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "verify/cases.h"

/* All zero is empty. */
struct child_result {
	int status; /* As wait() gives it. */
	bool timed_out;
	double seconds;
	struct buf streams[2]; /* The start of its standard output and standard error. */
};

#define AUTO_CHILD_RESULT AUTO(child_result_free)

void child_result_free(struct child_result *result);

/* Whether an argument of @program has that placeholder, such as "{pmu}". */
bool program_has(char *const *program, const char *placeholder);

/*
 * Runs @program with the case in its placeholders, and then ends whatever it left running: the
 * caller must be a subreaper with no other child. -ECANCELED as soon as @lifeline hangs up.
 */
int child_run(char *const *program, const struct test_case *test, uint64_t timeout, int lifeline,
	      struct child_result *ret, struct error *err);
