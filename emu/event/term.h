/* One term of an event string, and the terms that perf reads itself, whatever the PMU. */
#pragma once

#include "emu/event/source.h"

#define LEGACY_HARDWARE_TERM "legacy-hardware-config"
#define LEGACY_CACHE_TERM "legacy-cache-config"

struct event_term {
	const char *name;
	const char *value; /* NULL for a bare term. */
	bool from_event;   /* It comes from a named event's definition, not from the user. */
};

/* Cuts the next term off *@rest, in place. *@rest is NULL after the last. */
struct event_term term_next(char **rest);

/* Whether all of @text is a number to perf: decimal, or 0x and at most 16 hex digits. */
bool term_parse_number(const char *text, uint64_t *ret);
/* Whether all of @text is perf's raw event: "r" and at most 16 hex digits. */
bool term_parse_raw(const char *text, uint64_t *ret);
/* The value of @term as a number. A bare term's is 1. */
int term_number(const struct event_term *term, uint64_t *ret, struct error *err);

/* Whether perf takes @name for a term of its own, which hides a field of that name. */
bool term_is_reserved(const char *name);
/* Refuses a value that perf refuses for such a term. @sources, for cpu=, may be NULL. */
int term_check_reserved(const struct event_term *term, const struct event_sources *sources,
			struct error *err);
