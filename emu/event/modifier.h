/* The letters after an event or a group. */
#pragma once

#include "base/error.h"
#include "emu/event/attr.h"

/* Refuses a letter that is unknown or repeated. */
int modifiers_check(const char *letters, struct error *err);

/*
 * Sets the members of @attr that checked @letters ask for. Call it with an event's own letters, and
 * then with its group's. Only an event that @may_lead is made pinned or exclusive.
 */
int modifiers_apply(const char *letters, bool may_lead, union attr *attr, struct error *err);
