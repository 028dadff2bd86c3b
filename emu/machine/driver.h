/* The rules of a PMU's driver, and what its events count. */
#pragma once

#include "emu/event/catalog.h"
#include "emu/event/generic_events.h"
#include "emu/machine/match.h"
#include "emu/profile/document.h"

enum context {
	CONTEXT_CPU,
	CONTEXT_CORE,
	CONTEXT_SOFTWARE
};

enum group_check {
	GROUP_CHECK_STRICT,
	GROUP_CHECK_ENABLED,
	GROUP_CHECK_NONE
};

enum {
	/* Where a key takes an errno or a word, the word is one of these. */
	ALLOWED = 0,
	SAMPLING_REQUIRED = -1,

	EXCLUDE_BITS = 6,
};

/* By their enums, and then NULL. */
extern const char *const context_names[];
extern const char *const group_check_names[];

/* "user" to "guest", as in attr.exclude_user. */
extern const char *const exclude_names[EXCLUDE_BITS];

struct placement {
	uint64_t counters; /* Any one of these. 0 needs none. */
	bool pair;         /* Two, if they are general ones. */
};

/* The kinds of rule that repeat. */
enum rule_kind {
	RULE_PLACE,
	RULE_REJECT,
	RULE_NEEDS,
	RULE_FORWARD,
	RULE_FAULT_OPEN,
	RULE_FAULT_ZERO,
	RULE_FAULT_NO_SAMPLES,
	RULE_KINDS
};

/* Their keys. */
extern const char *const rule_keys[RULE_KINDS];

/* Each kind uses the members that its key has words for. */
struct rule {
	struct match match;
	const char *text; /* The key's whole value. */
	struct where where;
	int error;
	const char *why; /* May be empty. */
	struct placement placement;
	bool needs_leader; /* Else any member will do. */
	uint64_t config;
	const char *target; /* A PMU's name. */
	uint64_t nth;       /* 0: always. */
};

struct rules {
	struct rule *at;
	size_t n;
	size_t room;
};

/* A count. key. */
struct rate {
	const char *event;
	struct config config;
	const char *host_event; /* NULL for a fixed count. */
	double factor;
	uint64_t fixed;
	struct where where;
};

struct driver {
	enum context context;
	const char *host; /* Or NULL. */
	int other_cpu;    /* These four are ALLOWED or an errno. */
	int sampling;
	int exclude;
	int unlisted;
	unsigned int exclude_mask; /* By the index in exclude_names. */
	bool takes_generic;        /* It is a core PMU. */
	bool extended_type;
	struct mappings generic; /* Each id once. */
	int generic_error;       /* For the other ids. */
	int max_precise;
	int counters;
	int fixed;
	int taken;
	enum group_check group_check;
	bool exclusive;
	struct rules rules[RULE_KINDS]; /* In the order in which they are tried. */
	VEC(struct rate) rates;         /* Later keys first. */
};

/* Reads @def's driver from its keys. Its fields and events must be indexed. */
int driver_build(const struct section *keys, struct pmu_def *def, struct arena *arena,
		 struct error *err);
int rules_build(const struct section *keys, struct pmu_def *def, struct arena *arena,
		struct error *err);
/* Keys of a layer below @own_layer come from templates, and may name absent events. */
int rates_build(const struct section *keys, uint32_t own_layer, struct pmu_def *def,
		struct arena *arena, struct error *err);

/* The first rule of that kind that holds, or NULL. */
const struct rule *driver_find_rule(const struct driver *driver, enum rule_kind kind,
				    const struct subject *subject);
/* NULL for an id that takes @generic_error. */
const struct mapping *driver_find_mapping(const struct driver *driver, struct generic_id id);
/* NULL if the profile is silent. */
const struct rate *driver_find_rate(const struct driver *driver, const struct config *config);
