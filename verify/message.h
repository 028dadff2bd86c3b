/* What a program says when it refuses a case. Two bugs that look alike may differ only in that. */
#pragma once

#include "verify/cases.h"

/* A hash of the wording of the first line of @output, without the names, numbers and paths. */
uint64_t message_wording(const struct test_case *test, const char *output);
