/* Encoding what stands between the slashes of an event string, and in an event's file. */
#pragma once

#include "emu/event/term.h"

struct encoded_terms {
	struct config config;
	const struct named_event *event; /* The named event among the terms, or NULL. */
	uint64_t period;                 /* From period= or freq=. */
	bool freq;

	/* Whether a term asks for a generic or cache event, whose type replaces the PMU's. */
	bool is_generic;
	uint32_t generic_type;
};

/* Encodes @text as perf does: "event=0x3c,edge", "mem-loads,ldlat=30", "r1c0", "". */
int terms_encode(const struct event_catalog *catalog, const char *text, struct encoded_terms *ret,
		 struct error *err);
/* The same for @pmu, one of @sources, which may also know generic and software events by name. */
int terms_encode_for(const struct event_sources *sources, const struct event_source *pmu,
		     const char *text, struct encoded_terms *ret, struct error *err);
/* The terms of an event that is given by numbers, as in "r1c0/period=9/", on top of @config. */
int terms_encode_over(const struct event_sources *sources, const struct config *config,
		      const char *text, struct encoded_terms *ret, struct error *err);

/* Encodes an event's own terms, taking 0 for a parameter. */
enum event_state terms_encode_event(const struct event_catalog *catalog,
				    const struct named_event *event, struct config *ret);
/* Why an EVENT_BROKEN event does not encode. */
int terms_check_event(const struct event_catalog *catalog, const struct named_event *event,
		      struct error *err);
/* Appends to @names the fields that an event leaves to the user ("core=?"). */
void terms_parameters(const struct named_event *event, struct arena *arena, struct strings *names);
