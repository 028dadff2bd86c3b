/* From what a program opened to what is wrong with its parser. */
#pragma once

#include "verify/cases.h"

enum fault {
	FAULT_NONE,
	FAULT_NOTHING_OPENED,
	FAULT_WRONG_INSTANCE,
	FAULT_WRONG_TYPE,
	FAULT_FIRST_RANGE,
	FAULT_RANGE_ORDER,
	FAULT_TRUNCATION,
	FAULT_OVERFLOW,
	FAULT_DECIMAL_AS_HEX,
	FAULT_CONFIG1_IGNORED,
	FAULT_CONFIG2_IGNORED,
	FAULT_CONFIG3_IGNORED,
	FAULT_CONFIG4_IGNORED,
	FAULT_WRONG_WORD,
	FAULT_OVERWRITTEN,
	FAULT_EXTRA_BITS,
	FAULT_WRONG_BITS,
	FAULT_CRASH,
	FAULT_TIMEOUT,
	FAULTS
};

struct fault_text {
	const char *name;
	const char *meaning;
};

extern const struct fault_text fault_texts[FAULTS];

struct opening {
	uint64_t type;
	struct config config;
};

enum {
	MOST_OPENINGS = 1024
};

/* The different attrs of one run of the program, in order. */
struct openings {
	size_t n;
	struct opening at[MOST_OPENINGS];
};

/* Past the limit, the newest takes the last place: a program probes first. */
void openings_add(struct openings *openings, const struct opening *opening);
/*
 * Takes out of @openings the program's probes: whatever else it opened, in @others, while it got
 * the case @control right.
 */
void openings_drop_probes(struct openings *openings, const struct test_case *control,
			  const struct openings *others);

struct finding {
	enum fault fault;
	bool has_opening;
	struct opening opening; /* The one at fault. */
};

struct finding judge_case(const struct machine *machine, const struct test_case *test,
			  const struct openings *openings);
