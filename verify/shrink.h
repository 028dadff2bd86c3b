/* From a failure on a generated machine to the smallest profile that shows it. */
#pragma once

#include "verify/run_case.h"

struct shrunk {
	struct buf profile; /* Empty if the failure did not come again. */
	struct buf event;   /* The case, as it is called there. */
};

#define AUTO_SHRUNK AUTO(shrunk_free)

void shrunk_free(struct shrunk *shrunk);

/* Takes sections and lines away, until @test no longer has @mistake without any one that is left.
 */
int shrink(const struct verify_settings *settings, const struct profile_request *layers,
	   const struct suite *suite, const struct test_case *test, enum mistake mistake,
	   struct shrunk *ret, struct error *err);
