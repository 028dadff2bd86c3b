/* What a read gives for a count that the profile states outright. Pure. */
#pragma once

#include "emu/event/read_format.h"

/*
 * Sets the value to @share of @fixed. A tool scales that back by enabled / running and drops the
 * fraction, so the two times are nudged by some nanoseconds until it arrives at just @fixed.
 */
void fixed_count_fit(uint64_t fixed, long double share, struct read_values *values);
