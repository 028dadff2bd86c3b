/* What stands between the slashes of an event string, and in an event's file. */
#pragma once

#include "emu/event/source.h"

struct encoded_terms {
	struct config config;
	const struct named_event *event; /* The named event among the terms, or NULL. */
	bool is_generic;                 /* One term was this generic event's name instead: */
	struct generic_id generic;
	uint64_t period; /* From period= or freq=. */
	bool freq;
};

/* Encodes @text as perf does: "event=0x3c,edge", "mem-loads,ldlat=30", "r1c0", "". */
int terms_encode(const struct event_catalog *catalog, const char *text, struct encoded_terms *ret,
		 struct error *err);
/* The same for a PMU that also knows generic events by name, if it is a core PMU. */
int terms_encode_for(const struct event_source *pmu, const char *text, struct encoded_terms *ret,
		     struct error *err);
/* Encodes an event's own terms, taking 0 for a parameter. */
enum event_state terms_encode_event(const struct event_catalog *catalog,
				    const struct named_event *event, struct config *ret);
/* Why an EVENT_BROKEN event does not encode. */
int terms_check_event(const struct event_catalog *catalog, const struct named_event *event,
		      struct error *err);
/* Appends to @names the fields that an event leaves to the user ("core=?"). */
void terms_parameters(const struct named_event *event, struct arena *arena, struct strings *names);
/* Whether perf takes @name for a term of its own, which hides a field of that name. */
bool term_is_reserved(const char *name);

/* Appends terms that encode to @config, with as few fields as will do. */
void terms_decode(const struct event_catalog *catalog, const struct config *config,
		  struct buf *out);
