/* From perf's event strings to attrs, in the dialect of perf 7. */
#pragma once

#include "emu/event/source.h"

struct encoding {
	const struct event_source *pmu;  /* NULL if the machine has no PMU for that type. */
	const struct named_event *event; /* If the string names one. */
	union attr attr;                 /* Only the members that the string sets. */
};

/* On the heap. */
DEFINE_VEC(encodings, struct encoding);

/*
 * Appends an encoding for each PMU that @text matches and that accepts its terms. @text may be a
 * list of events and {groups}. The results live as long as @sources.
 */
int encode(const struct event_sources *sources, const char *text, struct encodings *out,
	   struct error *err);

/* Appends "cpu type=4 config=0x3c config1=0x0 config2=0x0 config3=0x0" and any other members. */
void encoding_print(const struct encoding *encoding, struct buf *out);
