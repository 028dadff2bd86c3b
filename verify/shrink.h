/* From a failure on any machine to the smallest profile and event string that show it. */
#pragma once

#include "verify/example.h"

/*
 * Takes PMUs, lines and terms away until the symptom needs each one that is left. It changes none
 * of them, so the result still looks like the real machine. False if no sketch shows the symptom.
 */
bool shrink(struct search *search, const struct machine *machine, const struct test_case *test);
