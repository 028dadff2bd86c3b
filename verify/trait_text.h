/* Traits in words. */
#pragma once

#include "verify/traits.h"

/* Appends them in words, with "; " between, but for those that go without saying. */
void traits_describe(const struct traits *traits, struct buf *out);
