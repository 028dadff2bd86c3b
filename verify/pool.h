/*
 * Runs cases in worker processes. Each worker sets the machine up once, with session_run(), and its
 * child on the machine takes one case after another.
 */
#pragma once

#include "verify/outcome.h"
#include "verify/settings.h"
#include "verify/suite.h"

typedef int (*outcome_fn)(void *data, const struct outcome *outcome, struct error *err);

/* Runs @cases, of @suite's machine. Tells @done of each in their order, for as long as it gives 0.
 */
int pool_run(const struct verify_settings *settings, const struct suite *suite,
	     const struct cases *cases, outcome_fn done, void *data, struct error *err);
