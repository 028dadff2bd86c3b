/* The keys with which a captured PMU behaves as its namesake in the base profile. */
#pragma once

#include "base/buf.h"
#include "emu/machine/driver.h"

/* Appends what turns the rules of @own into those of @base. */
void borrow_rules(const struct driver *base, const struct driver *own, struct buf *out);
void borrow_counts(const struct driver *base, struct buf *out);
