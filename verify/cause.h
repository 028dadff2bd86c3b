/* Why a case fails: the traits and names that its symptom does not survive without. */
#pragma once

#include "verify/example.h"

struct cause {
	enum symptom symptom;
	struct traits traits;
	const char *pmu_family; /* The PMU must be called this, but for its number; or NULL. */
	const char *name;       /* The case must use a field or an event of this name; or NULL. */
};

/*
 * Call it after shrink(). It takes the traits away one at a time, and leaves the plainest example
 * in @search. The strings of the result live in @arena.
 */
struct cause cause_find(struct search *search, struct arena *arena);

/* Whether the cause is there in a failure with that symptom and those traits. */
bool cause_explains(const struct cause *cause, const struct test_case *test, enum symptom symptom,
		    const struct traits *traits);
/* Appends it in words to the empty @out. */
void cause_describe(const struct cause *cause, struct buf *out);
