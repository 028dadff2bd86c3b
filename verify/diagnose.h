/* From what a program opened to what is wrong with its parser. */
#pragma once

#include "verify/cases.h"

enum mistake {
	MISTAKE_NONE,
	MISTAKE_NOTHING_OPENED,
	MISTAKE_WRONG_INSTANCE,
	MISTAKE_WRONG_TYPE,
	MISTAKE_FIRST_RANGE,
	MISTAKE_RANGE_ORDER,
	MISTAKE_TRUNCATION,
	MISTAKE_OVERFLOW,
	MISTAKE_DECIMAL_AS_HEX,
	MISTAKE_CONFIG1_IGNORED,
	MISTAKE_CONFIG2_IGNORED,
	MISTAKE_CONFIG3_IGNORED,
	MISTAKE_CONFIG4_IGNORED,
	MISTAKE_WRONG_WORD,
	MISTAKE_OVERWRITTEN,
	MISTAKE_EXTRA_BITS,
	MISTAKE_WRONG_BITS,
	MISTAKE_CRASH,
	MISTAKE_TIMEOUT,
	MISTAKES
};

struct mistake_text {
	const char *name;
	const char *meaning;
};

extern const struct mistake_text mistake_texts[MISTAKES];

struct seen_attr {
	uint64_t type;
	struct config config;
};

enum {
	MOST_SEEN_ATTRS = 1024
};

/* The different attrs of one run of the program, in order. */
struct seen_attrs {
	size_t n;
	struct seen_attr at[MOST_SEEN_ATTRS];
};

/* Past the limit, the newest takes the last place: a program probes first. */
void seen_attrs_add(struct seen_attrs *seen, const struct seen_attr *attr);
/*
 * Takes out of @seen the program's probes: whatever else it opened, in @others, while it got
 * the case @control right.
 */
void seen_attrs_drop_probes(struct seen_attrs *seen, const struct test_case *control,
			    const struct seen_attrs *others);

struct diagnosis {
	enum mistake mistake;
	bool has_attr;
	struct seen_attr attr; /* The one at mistake. */
};

struct diagnosis diagnose(const struct machine *machine, const struct test_case *test,
			  const struct seen_attrs *seen);
