/* The command line that runs one case again. */
#pragma once

#include "verify/settings.h"
#include "verify/suite.h"

/* Appends it, quoted for a shell. */
void repeat_command(const struct verify_settings *settings, const struct suite *suite,
		    const struct test_case *test, struct buf *out);
