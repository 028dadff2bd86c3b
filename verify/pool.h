/* Runs a machine's cases in worker processes, each of which sets the machine up once. */
#pragma once

#include "verify/run_case.h"

/* Tells @done of each outcome in the order of the cases, for as long as it gives 0. */
int pool_run(const struct verify_settings *settings, const struct suite *suite,
	     int (*done)(void *data, const struct test_case *test, const struct outcome *outcome,
			 struct error *err),
	     void *data, struct error *err);
