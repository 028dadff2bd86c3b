/*
 * Puts a dump in the event-folders layout back into the standard one, in which profiles are
 * written.
 */
#pragma once

#include "capture/dump.h"

/* Does so if every PMU has that layout, and says whether it did. */
bool dump_standardize_layout(struct dump *dump);
