/* Random machines that a kernel could show, and that parsers tend to get wrong. */
#pragma once

#include "base/buf.h"

/* Appends a profile. A seed gives the same bytes on every platform. */
void generate_profile(uint64_t seed, struct buf *out);
