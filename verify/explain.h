/* Cases and failures, in words and in JSON. */
#pragma once

#include "verify/shrink.h"

struct result {
	const struct suite *suite;
	const struct test_case *test;
	const struct outcome *outcome;
	const struct shrunk *shrunk; /* May be empty. */
	bool is_expected;
};

/* Appends lines: the fault, the wanted and actual bits, and the command that repeats it. */
void explain_failure(const struct settings *settings, const struct result *result, struct buf *out);
struct json_object *failure_json(const struct settings *settings, const struct result *result);

/* Appends the answer in encode's form, or "refused". */
void explain_answer(const struct test_case *test, struct buf *out);
struct json_object *case_json(const struct suite *suite, const struct test_case *test);
