/* The events that Linux numbers itself: generic, cache and software ones, by perf's names. */
#pragma once

#include "base/buf.h"
#include "emu/event/attr.h"

struct generic_id {
	uint32_t type; /* PERF_TYPE_HARDWARE, _HW_CACHE or _SOFTWARE. */
	uint64_t config;
};

/* What a core PMU makes of a generic or cache event. */
struct mapping {
	struct generic_id id;
	int error; /* The errno that refuses it, or 0 if it counts @config. */
	struct config config;
};

DEFINE_VEC(mappings, struct mapping);

/* NULL if there is none. */
const struct mapping *mappings_find(const struct mappings *mappings, struct generic_id id);

enum {
	GENERIC_HARDWARE_EVENTS = 10
};

/* Reads any spelling of the name, in any letter case. */
bool generic_by_name(const char *name, struct generic_id *ret);
/* Appends its usual name, and says whether the kernel has such an event. */
bool generic_print(struct generic_id id, struct buf *out);
/* Whether the kernel has such an event. */
bool generic_exists(struct generic_id id);
/* Whether perf can name it. It has no name for a store to an instruction cache, and the like. */
bool generic_has_perf_name(struct generic_id id);
/* The file in events/ that gives the generic event of this number. */
const char *generic_file_name(uint64_t hardware_id);
