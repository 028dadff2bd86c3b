/*
 * A trait is something about a case or its PMU that a parser may stumble over, such as a split
 * field. The traits that a failure can't do without are its cause.
 */
#pragma once

#include "verify/cases.h"

enum trait {
	/* Of a format file. */
	TRAIT_FIELD,
	TRAIT_SPLIT,
	TRAIT_ONE_BIT,
	TRAIT_HIGH_BITS,
	TRAIT_WIDE,
	TRAIT_WHOLE_WIDTH,
	TRAIT_CONFIG1,
	TRAIT_CONFIG2,
	TRAIT_CONFIG3,
	TRAIT_CONFIG4,
	/* Of an event's file. */
	TRAIT_EVENT,
	TRAIT_PARAMETER,
	TRAIT_BARE_NUMBER,
	TRAIT_WORD_IN_FILE,
	TRAIT_FLAG_IN_FILE,
	/* Of any file. */
	TRAIT_NO_NEWLINE,
	TRAIT_NUL_BYTES,
	TRAIT_MALFORMED,
	TRAIT_NOTE,
	/* Of the name of a field or an event. */
	TRAIT_CAPITALS,
	TRAIT_PUNCTUATION,
	TRAIT_LONG_NAME,
	TRAIT_LOOKS_RAW,
	/* Of a number in a term. */
	TRAIT_VALUE,
	TRAIT_DECIMAL,
	TRAIT_BIG_VALUE,
	TRAIT_TOP_BIT,
	/* Of the event string. */
	TRAIT_SEVERAL_TERMS,
	TRAIT_OVERLAP,
	TRAIT_OVERRIDE,
	TRAIT_NAME_AND_TERMS,
	TRAIT_TYPED_WORD,
	TRAIT_TYPED_FLAG,
	TRAIT_TOO_LARGE,
	TRAIT_LONG_STRING,
	TRAIT_MODIFIER,
	TRAIT_INSTANCES,
	TRAIT_NO_PREFIX,
	TRAIT_CPUMASK,
	TRAIT_SEVERAL_CPUS,
	TRAIT_CPU_RANGE,
	/* Of the PMU. */
	TRAIT_NUMBERED_PMU,
	TRAIT_LONG_PMU_NAME,
	TRAIT_CORE_PMU,
	TRAIT_LARGE_TYPE,
	TRAIT_NESTED_PATH,
	TRAIT_OTHER_PMU,
	TRAITS
};

enum {
	LONGEST_PLAIN_NAME = 15,
	LONGEST_PLAIN_STRING = 100,
};

/* Two sets, each with BIT(trait) for its members. */
struct traits {
	uint64_t own;    /* Of the event string, the PMU, and the files that the string needs. */
	uint64_t nearby; /* Of the PMU's other files. */
};

struct traits traits_of(const struct machine *machine, const struct test_case *test);
/* Just the first set. */
uint64_t own_traits_of(const struct machine *machine, const struct test_case *test);
/* The traits of all the files of a PMU. */
uint64_t traits_of_files(const struct pmu_def *def);

/* Whether a case with the traits @has has all that are @needed. */
bool traits_include(const struct traits *has, const struct traits *needed);
