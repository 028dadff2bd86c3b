/* From what a program opened to what is wrong with its parser. */
#pragma once

#include "verify/mistake.h"
#include "verify/seen.h"

/* It holds no pointers, since it travels from one process to another. */
struct diagnosis {
	enum mistake mistake;
	bool is_inconclusive; /* The machine refused the event, and the program gave up on it. */
	bool has_attr;
	struct seen_attr attr; /* The wrong one. */
	/* If the right attr was opened in a wrong way: how, as in "cpus=0". */
	char detail[128];
};

struct diagnosis diagnose(const struct machine *machine, const struct test_case *test,
			  const struct seen *seen);
