/* A driver's keys that repeat. Each is a MATCH and its consequence. */
#pragma once

#include "emu/machine/match.h"
#include "emu/profile/key.h"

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

struct placement {
	uint64_t counters; /* Any one of these. 0 needs none. */
	bool pair;         /* Two, if they are general ones. */
};

struct rule {
	enum rule_kind kind;
	struct match match;
	const char *text; /* The key's whole value. */
	struct where where;

	/* For the kinds that fail an open. The others have 0 and "". */
	int error;
	const char *why; /* May be empty. */

	/* @kind says which of these it has, if any. */
	union {
		/* RULE_PLACE */
		struct placement placement;
		/* RULE_NEEDS */
		struct {
			bool needs_leader; /* Otherwise any member will do. */
			uint64_t config;
		};
		/* RULE_FORWARD */
		struct {
			const char *pmu;
			uint64_t config;
		} forward;
		/* RULE_FAULT_OPEN: the one matching open that fails, or 0 for all. */
		uint64_t nth;
	};
};

DEFINE_VEC(rules, struct rule);

/* A struct pmu_def's rules of the kind that is the row's @variant. */
extern const struct key_type key_type_rules;

/* The first that holds, or NULL. */
const struct rule *rules_find(const struct rules *rules, const struct subject *subject);
