/* The letters after an event string. */
#pragma once

#include "base/error.h"
#include "emu/event/attr.h"

/* Sets the members of @attr that an event's letters, and those of its group, ask for. */
int modifiers_apply(const char *own, const char *group, bool is_leader, union attr *attr,
		    struct error *err);
