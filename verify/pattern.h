/* The patterns of --filter, and the file of expected failures. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* Whether the shell pattern matches some part of @text. */
bool pattern_occurs(const char *pattern, const char *text);
/* Appends a pattern that stands for @text. It is one line, and no comment. */
void pattern_quote(struct buf *out, const char *text);

struct expectation {
	const char *pattern;
	struct where where;
	bool was_met;
};

/* All zero expects nothing. */
struct expectations {
	VEC(struct expectation) lines;
	struct arena arena;
};

int expectations_read(struct expectations *expectations, const char *path, struct error *err);
/* Whether a line matches @failure, which is "MACHINE EVENT FAULT". */
bool expectations_meet(struct expectations *expectations, const char *failure);
void expectations_free(struct expectations *expectations);
