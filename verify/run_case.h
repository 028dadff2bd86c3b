/* One case, from starting the program to the diagnosis. */
#pragma once

#include "emu/kernel/observer.h"
#include "verify/diagnose.h"
#include "verify/settings.h"
#include "verify/suite.h"

struct outcome {
	struct diagnosis diagnosis;
	int status; /* As wait() gives it. */
	double seconds;
	char output[512]; /* The start of what the program printed. */
};

struct case_runner {
	const struct verify_settings *settings;
	const struct machine *machine;
	struct seen_attrs
		*observed; /* Memory shared with the process that calls case_runner_observe(). */
	int lifeline;
	const struct test_case *last_opened; /* The latest CASE_ONE that the program opened. */
};

void case_runner_observe(struct case_runner *runner, const struct open_record *record);
/* Call it on the machine, as child_run() asks. */
int case_runner_run(struct case_runner *runner, const struct test_case *test, struct outcome *ret,
		    struct error *err);
