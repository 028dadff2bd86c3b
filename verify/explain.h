/* Cases, failures and findings in words. */
#pragma once

#include "verify/result.h"
#include "verify/settings.h"

/* Appends the answer in encode's form, or "refused". It is one line, with no newline. */
void explain_answer(const struct machine *machine, const struct test_case *test, struct buf *out);

/* These append whole lines. The first tells what was wanted, and what happened instead. */
void explain_difference(const struct machine *machine, const struct test_case *test,
			const struct outcome *outcome, struct buf *out);
void explain_failure(const struct verify_settings *settings, const struct case_result *result,
		     struct buf *out);
void explain_finding(const struct verify_finding *finding, struct buf *out);
