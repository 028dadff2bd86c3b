/*
 * A finding is all the failures that have one cause. Only a failure that no known cause explains is
 * shrunk, or one that the program refuses in new words. So the work grows with the number of bugs,
 * not of failures.
 */
#pragma once

#include "verify/cause.h"

struct verify_finding {
	struct cause cause;
	struct example example;
	bool has_no_example; /* It was not shrunk, or did not come again. Then @cause is no more
				than its symptom. */
	size_t failed;
	size_t expected; /* These failed too, and are not in @failed. */
	uint64_t kinds;  /* The set of its cases' kinds. */
	bool is_known;   /* --expect names some of its failures on a machine of --all. */
	/* Of one failure, which was not expected if there is such a one. */
	enum mistake mistake;
	const char *first_name;
	const char *first_difference; /* Lines that tell what was wanted and what happened. */
	const char *repeat;

	struct verify_finding *merged_into; /* If set, only that one is to be reported. */
	uint64_t wording;                   /* Of what the program says on the example. */
	VEC(uint64_t) other_wordings; /* Those that turned out to have no cause of their own. */
	struct example plainest;      /* The example without the traits that it does not need. */
};

/* Set @runner, and leave the rest zero. */
struct findings {
	struct example_runner runner;
	VEC(struct verify_finding *) all; /* In the order of their first failures. */
	size_t fruitless_searches;        /* For a cause behind a new wording. */
	struct arena arena;
};

/*
 * The finding that a failure belongs to. *@is_new says whether it was made for it. The caller
 * counts the failure, and fills in what is to be told of it.
 */
int findings_place(struct findings *findings, const struct machine *machine,
		   const struct test_case *test, const struct outcome *outcome,
		   struct verify_finding **ret, bool *is_new, struct error *err);
/* A later finding may turn out to have the wider cause, and takes the earlier one in. */
struct verify_finding *finding_resolve(struct verify_finding *finding);
/* That of its example, if it has one. */
enum mistake finding_mistake(const struct verify_finding *finding);
void findings_free(struct findings *findings);
