/* One case, from starting the program to the diagnosis. */
#pragma once

#include "emu/kernel/observer.h"
#include "verify/outcome.h"
#include "verify/settings.h"

struct case_runner {
	const struct verify_settings *settings;
	const struct machine *machine;
	struct seen *observed; /* Shared with the process that calls case_runner_observe(). */
	int lifeline;          /* It hangs up when verify ends. */
	const struct test_case *last_opened; /* The latest CASE_ONE that the program opened. */
};

void case_runner_observe(struct case_runner *runner, const struct open_record *record);

/* Call these on the machine, as child_run() asks. The first fails if opens don't reach us. */
int case_runner_check(struct case_runner *runner, struct error *err);
int case_runner_run(struct case_runner *runner, const struct test_case *test, struct outcome *ret,
		    struct error *err);
