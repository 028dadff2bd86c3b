/* Choosing the event strings that test a parser on a machine. */
#pragma once

#include "verify/cases.h"

/*
 * Appends the cases of each PMU definition whose kind is in the set @kinds, simplest first; its
 * instances take turns. Gives the number of fields and events that have none, being malformed or
 * having names that can't be typed.
 */
size_t cases_list(const struct machine *machine, uint64_t kinds, struct arena *arena,
		  struct cases *out);

/*
 * A simple case on the same PMU as @of, with another answer: for a value that is too large, its
 * field at 1. False if there is none.
 */
bool case_control(const struct machine *machine, const struct test_case *of, struct arena *arena,
		  struct test_case *ret);
