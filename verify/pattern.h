/* The patterns of --filter and --expect. */
#pragma once

#include "base/buf.h"

/* Whether the shell pattern matches some part of @text. */
bool pattern_occurs(const char *pattern, const char *text);
/* Appends a pattern that stands for @text. It is one line, and no comment. */
void pattern_quote(struct buf *out, const char *text);
