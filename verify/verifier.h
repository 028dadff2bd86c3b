/* A whole run of verify: it runs the cases of a plan, and decides what each outcome means. */
#pragma once

#include "verify/expect.h"
#include "verify/plan.h"
#include "verify/result.h"
#include "verify/settings.h"

struct verify_observer {
	void (*case_done)(void *data, const struct case_result *result);
	void (*suite_done)(void *data, const struct suite *suite);
	void *data;
};

/* Set the first three, and leave the rest zero. */
struct verifier {
	const struct verify_settings *settings;
	struct expectations *expectations;
	struct verify_observer observer;

	struct findings findings;
	/* Failures on machines that --expect does not name, excused for having a known cause. */
	size_t excused_by_cause;
};

#define AUTO_VERIFIER AUTO(verifier_free)

int verifier_run(struct verifier *verifier, const struct plan *plan, struct error *err);
void verifier_free(struct verifier *verifier);
