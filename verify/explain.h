/* Cases and failures, in words and in JSON. */
#pragma once

#include "verify/shrink.h"

struct case_result {
	const struct suite *suite;
	const struct test_case *test;
	const struct outcome *outcome;
	const struct shrunk *shrunk; /* May be empty. */
	bool is_expected;
};

/* Appends lines: the mistake, the wanted and actual bits, and the command that repeats it. */
void explain_failure(const struct verify_settings *settings, const struct case_result *result,
		     struct buf *out);
struct json_object *failure_json(const struct verify_settings *settings,
				 const struct case_result *result);

/* Appends the answer in encode's form, or "refused". */
void explain_answer(const struct test_case *test, struct buf *out);
struct json_object *case_json(const struct suite *suite, const struct test_case *test);
