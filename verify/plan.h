/* Which machines a run of verify tests, and with which cases. */
#pragma once

#include "verify/suite.h"

struct plan_request {
	struct profile_request layers; /* Laid over every machine. */
	struct strings names;
	bool all;
	uint64_t generated; /* How many machines to generate. */
	uint64_t first_seed;
	struct strings filters;
	uint64_t kinds; /* A set. */
};

struct plan {
	struct plan_request request;
	VEC(struct suite) suites; /* All but the generated ones, which are made one at a time. */
	size_t total;             /* Of cases. */
	struct strings left_out;  /* The machines that --all does not test. */
	struct strings warnings;
	struct arena arena;
};

#define AUTO_PLAN AUTO(plan_free)

/* Fills the zeroed @ret. Any machine that can't be loaded shows here, before a case is run. */
int plan_make(const struct plan_request *request, struct plan *ret, struct error *err);
void plan_free(struct plan *plan);

typedef int (*suite_fn)(void *data, const struct suite *suite, struct error *err);

/* Visits each machine that has cases, until one visit fails. */
int plan_each(const struct plan *plan, suite_fn visit, void *data, struct error *err);
