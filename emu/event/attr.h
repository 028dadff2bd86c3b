/* perf_event_attr at the size of the newest kernel, whatever the installed headers know. */
#pragma once

#include <linux/perf_event.h>

#include "base/mem.h"

enum {
	CONFIG_WORDS = 5,
	ATTR_SIZE_MIN = 64,
	ATTR_SIZE_MAX = 176, /* Linux 7.3's. */
	ATTR_CONFIG3_OFFSET = 128,
	ATTR_CONFIG4_OFFSET = 136,
};

/* What perf_event_open takes in place of a task or of a CPU. */
enum {
	NO_TASK = -1,
	ANY_CPU = -1,
};

/* config to config4. */
struct config {
	uint64_t words[CONFIG_WORDS];
};

extern const char *const config_names[CONFIG_WORDS];
/* The index of that name, or -1. */
int config_word(const char *name);

union attr {
	uint8_t bytes[ATTR_SIZE_MAX];
	struct perf_event_attr perf;
	/* The members that Linux 6.1's header lacks, each at its offset. */
	struct {
		uint8_t before_flags[40];
		uint64_t older_flags : 38;
		uint64_t defer_callchain : 1;
		uint64_t defer_output : 1;
		uint64_t reserved_flags : 24;
		uint8_t before_aux_action[68];
		uint32_t aux_action;
		uint8_t before_config3[8];
		uint64_t config3;
		uint64_t config4;
		uint16_t sample_simd_regs_enabled;
		uint16_t sample_simd_pred_reg_qwords;
		uint16_t sample_simd_vec_reg_qwords;
		uint16_t reserved_4;
		uint32_t sample_simd_pred_reg_intr;
		uint32_t sample_simd_pred_reg_user;
		uint64_t sample_simd_vec_reg_intr;
		uint64_t sample_simd_vec_reg_user;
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
