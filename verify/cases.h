/* The event strings that test a parser on a machine, with their answers. */
#pragma once

#include "emu/machine/machine.h"

enum case_kind {
	CASE_ONE,
	CASE_MAXIMUM,
	CASE_PATTERN,
	CASE_DECIMAL,
	CASE_COMBINED,
	CASE_OVERLAP,
	CASE_EVENT,
	CASE_TOO_LARGE, /* The only kind that a parser must refuse. */
	CASE_KINDS
};

extern const char *const case_kind_names[CASE_KINDS];

struct test_case {
	enum case_kind kind;
	const struct pmu *pmu;
	const char *terms;
	const char *event; /* "pmu/terms/" */
	uint32_t type;
	struct config config; /* Zero for CASE_TOO_LARGE. */
};

struct cases {
	struct test_case *at;
	size_t n;
	size_t room;
};

/*
 * Appends the cases of each PMU definition, simplest first; its instances take turns. Gives the
 * number of fields and events that have none, being malformed or having names that can't be typed.
 */
size_t cases_list(const struct machine *machine, struct arena *arena, struct cases *out);
/* Works out the answer to @terms on @pmu. False if there is none. */
bool case_make(const struct machine *machine, const struct pmu *pmu, enum case_kind kind,
	       const char *terms, struct arena *arena, struct test_case *ret);
/*
 * A simple case on the same PMU as @of, with another answer: for a value that is too large, its
 * field at 1. False if there is none.
 */
bool case_control(const struct machine *machine, const struct test_case *of, struct arena *arena,
		  struct test_case *ret);

/* A number that a case puts in a field, directly or through an event's file. */
struct assignment {
	struct field field; /* A whole word for "config=N". */
	uint64_t value;
	const char *text; /* The number as it is written. */
};

struct assignments {
	struct assignment *at;
	size_t n;
	size_t room;
};

struct assignments case_assignments(const struct test_case *test, struct arena *arena);
