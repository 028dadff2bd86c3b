/* What encoding and decoding need to know of a machine: the PMUs in its event_source bus. */
#pragma once

#include "emu/event/catalog.h"
#include "emu/event/generic_events.h"

/* In an event string, this name stands for a core PMU, whatever that is called. */
#define ANY_CORE_PMU "default_core"

struct event_source {
	const char *name;
	const char *alias; /* From its "alias" file, or NULL. */
	uint32_t type;
	const struct event_catalog *catalog;
	const struct mappings *generic; /* NULL unless it is a core PMU. */

	/* A profile may spoil the "type" file on purpose, and programs know only what that says. */
	uint32_t shown_type;
	const struct file *spoiled_type_file; /* NULL if the file holds a number. */
};

/* In the order in which the kernel registered them. */
struct event_sources {
	struct event_source *at;
	size_t n;
	size_t room;

	int last_cpu; /* The highest that is present. */
	/* There are several core PMUs, and each takes generic events with its type in bits 32-63.
	 */
	bool uses_extended_type;
};

static inline bool source_is_core(const struct event_source *source)
{
	return source->generic != NULL;
}

/* Each gives NULL if there is none. */
const struct event_source *sources_find_type(const struct event_sources *sources, uint32_t type);
const struct event_source *sources_first_core(const struct event_sources *sources);
/* By its name, or else by its alias. */
const struct event_source *sources_find_name(const struct event_sources *sources, const char *name);
/* The PMU that an attr with this type and config goes to first. */
const struct event_source *sources_find_for_attr(const struct event_sources *sources, uint32_t type,
						 uint64_t config);

/* Whether perf knows @name as a generic, cache or software event of this PMU. */
bool source_find_generic(const struct event_source *source, const char *name,
			 struct generic_id *ret);

/* Whether @typed, which is no PMU's exact name, selects the PMU called @name. */
bool pmu_name_matches(const char *name, const char *typed);
