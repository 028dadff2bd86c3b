/* A PMU's format fields and named events: all that its event strings can mention. */
#pragma once

#include "base/limits.h"
#include "emu/event/format.h"
#include "emu/profile/given_file.h"

/* In a mask of counters, general counter N is bit N. */
#define GENERAL_COUNTERS (BIT(MAX_GENERAL_COUNTERS) - 1)
#define FIXED_COUNTER(n) BIT(MAX_GENERAL_COUNTERS + (n))

enum event_state {
	EVENT_COMPLETE,
	EVENT_HAS_PARAMETERS, /* @config has 0 for each. */
	EVENT_BROKEN,         /* It does not encode, and terms_check_event() says why. */
};

struct named_event {
	const char *name;
	const char *terms;       /* As in an events/ file. */
	const struct file *file; /* NULL for one that comes from a vendor's list. */
	struct config config;
	uint64_t counters; /* The only ones that can count it; 0 leaves that to "place". */
	enum event_state state;
};

struct event_catalog {
	VEC(struct field) fields;       /* Sorted by name. */
	VEC(struct named_event) events; /* Sorted by name, ignoring case. */
	struct files files;             /* What it was read from, for messages. */
};

/* Puts the events in the order that the lookups need. */
void catalog_sort_events(struct event_catalog *catalog);

/* Each gives NULL if there is none. Events are found in any letter case. */
const struct field *catalog_find_field(const struct event_catalog *catalog, const char *name);
const struct named_event *catalog_find_event(const struct event_catalog *catalog, const char *name);
/* The event that has just this config. One of events/ comes before a vendor's. */
const struct named_event *catalog_find_config(const struct event_catalog *catalog,
					      const struct config *config);
/* The bits that a term sets: a field's or a whole word's. None for any other name. */
struct field catalog_term_field(const struct event_catalog *catalog, const char *name);

/* Whether a file of events/ tells of an event (NAME.scale) rather than being one. */
bool event_file_is_note(const char *name);
