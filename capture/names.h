/* Telling files apart by their names. */
#pragma once

#include "base/text.h"

/* Whether @path fits one of the shell patterns in @patterns, which have spaces between. */
bool fits_any(const char *patterns, const char *path);
/* N of the name "@prefixN", if it is below @limit; else -1. */
int name_number(const char *name, const char *prefix, int limit);
/* What follows the last slash of @path, or all of it. */
const char *last_name(const char *path);
/* Whether Linux gives this name only to a core PMU. */
bool is_core_pmu_name(const char *name);
