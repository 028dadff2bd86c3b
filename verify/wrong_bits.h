/* Naming the mistake that turns a case's config words into those that a program opened. */
#pragma once

#include "verify/cases.h"
#include "verify/mistake.h"

/* @actual must differ from the answer. */
enum mistake wrong_bits_mistake(const struct test_case *test, const struct config *actual);
