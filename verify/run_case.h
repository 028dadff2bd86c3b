/* One case, from starting the program to the finding. */
#pragma once

#include "emu/kernel/observer.h"
#include "verify/diagnose.h"
#include "verify/plan.h"

struct outcome {
	struct finding finding;
	int status; /* As wait() gives it. */
	double seconds;
	char output[512]; /* The start of what the program printed. */
};

struct trials {
	const struct settings *settings;
	const struct machine *machine;
	struct openings *observed; /* Memory shared with the process that calls trials_observe(). */
	int lifeline;
	const struct test_case *last_opened; /* The latest CASE_ONE that the program opened. */
};

void trials_observe(struct trials *trials, const struct open_record *record);
/* Call it on the machine, as child_run() asks. */
int trials_run(struct trials *trials, const struct test_case *test, struct outcome *ret,
	       struct error *err);
