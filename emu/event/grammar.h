/* The shape of perf's event strings, whatever the machine: lists, groups and kinds of event. */
#pragma once

#include "base/error.h"
#include "emu/event/attr.h"

/* One event of a list, taken apart. */
struct parsed_event {
	/* NAME or NAME/TERMS/, where NAME is a PMU's or an event's. NULL if it is given by numbers.
	 */
	const char *name;
	/* What "4:0x3c" or "mem:0x1000:w" says outright. */
	union attr numbers;

	const char *terms;     /* NULL if it has no slashes. */
	const char *modifiers; /* These two are "" if there are none. */
	const char *group_modifiers;
	bool is_leader; /* It is the first of a group. */
};

DEFINE_VEC(parsed_events, struct parsed_event);

/* Appends each event of @text, a list of events and {groups}. All results live in @arena. */
int grammar_parse(const char *text, struct arena *arena, struct parsed_events *ret,
		  struct error *err);
