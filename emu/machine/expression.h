/* Arithmetic in a profile, such as "min(loads * 4%, cycles / 2)". */
#pragma once

#include "base/error.h"

enum {
	MAX_EXPRESSION_LENGTH = 1024
};

/* Gives a name's value, or fails with a message. */
typedef int (*look_up_fn)(void *context, const char *name, double *ret, struct error *err);

/*
 * An expression has numbers, percentages, names, + - * /, brackets, min() and max(). A division by
 * zero gives 0, as a ratio of events that never happen should.
 */
int expression_evaluate(const char *text, look_up_fn look_up, void *context, double *ret,
			struct error *err);

/* Whether an expression could refer to @text. */
bool expression_is_name(const char *text);
