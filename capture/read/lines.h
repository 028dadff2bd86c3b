/* The lines of a text that came through mail or Markdown. */
#pragma once

#include "base/text.h"

/* Without quote marks, indentation, line endings and backticks. They live in @arena. */
struct strings lines_split(const char *data, size_t size, struct arena *arena);
