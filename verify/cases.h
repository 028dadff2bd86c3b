/* A case: an event string that tests a parser on a machine, with its answer. */
#pragma once

#include "emu/machine/machine.h"
#include "verify/kind.h"

/* What a program must open on one PMU. */
struct answer {
	const struct pmu *pmu;
	uint32_t type;
	struct config config;
};

/* The members of an attr that the modifiers u, k and p set in every tool that has them. */
struct modifier_bits {
	bool exclude_user;
	bool exclude_kernel;
	uint8_t precise_ip;
};

struct test_case {
	enum case_kind kind;
	const struct pmu *pmu;
	const char *pmu_name; /* As it is typed. For CASE_INSTANCES it has no number. */
	const char *terms;
	const char *modifiers;
	/* The terms of a simpler case of the same PMU, which this one builds on; or NULL. */
	const char *sibling_terms;

	/* case_solve() fills the rest. */
	const char *event;               /* "pmu/terms/modifiers" */
	const struct named_event *named; /* The event that the terms name, or NULL. */
	struct answer answer;            /* On @pmu. CASE_TOO_LARGE has no config. */
	VEC(struct answer) instances;    /* For CASE_INSTANCES: on every PMU that the name means. */
	struct modifier_bits modifier_bits;
};

struct cases {
	struct test_case *at;
	size_t n;
	size_t room;
};

/*
 * Works out the answer of @test, whose pmu_name and modifiers may be NULL. False if it has none, or
 * if the terms don't mean on that PMU what the kind says.
 */
bool case_solve(const struct machine *machine, struct arena *arena, struct test_case *test);

/* "FIELD=N" with N one past the field's maximum. */
const char *too_large_terms(const struct field *field, struct arena *arena);
struct modifier_bits modifier_bits_of(const union attr *attr);
/* The length of a PMU's name without its final number: that of "imc" for "imc_3". */
size_t pmu_family_length(const char *name);

/* The types that programs know by heart and probe with: no parser reads them from a file. */
static inline bool type_is_fixed(uint64_t type)
{
	return type < PERF_TYPE_MAX && type != PERF_TYPE_RAW;
}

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

/* Those of the named event come first. */
struct assignments case_assignments(const struct test_case *test, struct arena *arena);
/* Whether the case's terms, or those of its named event, mention the field. */
bool case_uses_field(const struct test_case *test, const char *name);
