/* perf_event_attr at the size of the newest kernel, whatever the installed headers know. */
#pragma once

#include <linux/perf_event.h>

#include "base/mem.h"

enum {
	CONFIG_WORDS = 4,
	ATTR_SIZE_MIN = 64,
	ATTR_SIZE_MAX = 144,
	ATTR_CONFIG3_OFFSET = 128,
};

/* config to config3. */
struct config {
	uint64_t words[CONFIG_WORDS];
};

extern const char *const config_names[CONFIG_WORDS];
/* The index of that name, or -1. */
int config_word(const char *name);

union attr {
	uint8_t bytes[ATTR_SIZE_MAX];
	struct perf_event_attr perf;
	struct {
		uint8_t older[ATTR_CONFIG3_OFFSET];
		uint64_t config3;
		uint64_t config4;
	};
};

/* A member of the attr, by name. */
struct attr_member {
	const char *name;
	uint64_t (*get)(const union attr *attr);
	bool is_wide; /* 64 bits. */
};

/* Ends in one with no name. */
extern const struct attr_member attr_members[];

struct config attr_config(const union attr *attr);
void attr_set_config(union attr *attr, const struct config *config);
bool config_equal(const struct config *a, const struct config *b);

static inline bool attr_is_sampling(const union attr *attr)
{
	return attr->perf.sample_period != 0;
}

/* Whether the type stands for events that every core PMU understands. */
static inline bool type_is_generic(uint32_t type)
{
	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
}
