/* The kinds of case. Each tests one part of the syntax of event strings. */
#pragma once

#include "base/error.h"

enum case_kind {
	CASE_ONE,
	CASE_MAXIMUM,
	CASE_PATTERN,
	CASE_DECIMAL,
	CASE_COMBINED,
	CASE_OVERLAP,
	CASE_EVENT,
	CASE_PARAMETER,
	CASE_TOO_LARGE, /* The only kind that a parser must refuse. */
	/* The rest run only when they are asked for. */
	CASE_INSTANCES,
	CASE_CPUMASK,
	CASE_MODIFIER,
	CASE_OVERRIDE,
	CASE_FLAG,
	CASE_CONFIG,
	CASE_KINDS
};

/* A set of kinds has BIT(kind) for each. */
#define DEFAULT_KINDS (BIT(CASE_INSTANCES) - 1)
#define ALL_KINDS (BIT(CASE_KINDS) - 1)

extern const char *const case_kind_names[CASE_KINDS];

bool case_kind_by_name(const char *name, enum case_kind *ret);
/* The set that --kind and --skip-kind choose. Each has lists of names, with commas between. */
int case_kinds_choose(const struct strings *wanted, const struct strings *skipped, uint64_t *ret,
		      struct error *err);
