/* What encoding and decoding need to know of a machine: the PMUs in its event_source bus. */
#pragma once

#include "base/cpuset.h"
#include "emu/event/catalog.h"
#include "emu/event/generic_events.h"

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

size_t sources_count_cores(const struct event_sources *sources);

/* Whether @typed, which is no PMU's exact name, selects the PMU called @name. */
bool pmu_name_matches(const char *name, const char *typed);
