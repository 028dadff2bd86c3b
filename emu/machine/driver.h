/* The rules of a PMU's driver, and what its events count. */
#pragma once

#include "emu/event/catalog.h"
#include "emu/event/generic_events.h"
#include "emu/machine/rate.h"
#include "emu/machine/rule.h"

enum context {
	CONTEXT_CPU,
	CONTEXT_CORE,
	CONTEXT_SOFTWARE,
	CONTEXT_TASK, /* As a core PMU, but with no generic events. */
};

enum group_check {
	GROUP_CHECK_STRICT,
	GROUP_CHECK_ENABLED,
	GROUP_CHECK_NONE,
	GROUP_CHECK_ALL,
};

/* How the events on a PMU are dealt out to its counters. */
enum counter_assignment {
	ASSIGN_ANY_FIT,
	ASSIGN_CONSTRAINED_FIRST,
};

enum {
	/* Where a key takes an errno or a word, its first word is 0, its second -1, and so on. */
	ALLOWED = 0,
	SAMPLING_REQUIRED = -1,

	EXCLUDE_BITS = 6,
	MAX_BRANCH_DEPTH = 64,
};

/* "user" to "guest", as in attr.exclude_user. */
extern const char *const exclude_names[EXCLUDE_BITS];

struct driver {
	enum context context;
	const char *host; /* Or NULL. */
	int other_cpu;    /* These four are ALLOWED or an errno. */
	int sampling;
	int exclude;
	int unlisted;
	unsigned int exclude_mask; /* By the index in exclude_names. */
	bool takes_generic;        /* It is a core PMU. */
	bool extended_type;
	struct mappings generic; /* Each id once. */
	int generic_error;       /* For the other ids. */
	int max_precise;
	int branch_depth;
	bool branch_cycles;
	int counters;
	int fixed;
	uint16_t fixed_gaps; /* The numbers that the fixed counters skip, as bits. */
	int taken;
	enum group_check group_check;
	enum counter_assignment assignment;
	bool exclusive;
	struct named_operands operands;
	struct strings register_names;
	struct rules rules[RULE_KINDS]; /* In the order in which they are tried. */
	struct rates rates;
};

/* All its general and fixed counters, as a mask. */
uint64_t driver_counters(const struct driver *driver);
/* The first rule of that kind that holds, or NULL. */
const struct rule *driver_find_rule(const struct driver *driver, enum rule_kind kind,
				    const struct subject *subject);
/* NULL for an id that takes @generic_error. */
const struct mapping *driver_find_mapping(const struct driver *driver, struct generic_id id);
/* NULL if the profile is silent. */
const struct rate *driver_find_rate(const struct driver *driver, const struct config *config);
