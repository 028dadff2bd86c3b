/* A driver's keys that repeat. Each is a MATCH and its consequence. */
#pragma once

#include "emu/machine/match.h"
#include "emu/machine/payload_rule.h"
#include "emu/profile/document.h"

enum rule_kind {
	RULE_IGNORE,
	RULE_PLACE,
	RULE_NARROW,
	RULE_REGISTER,
	RULE_REJECT,
	RULE_NEEDS,
	RULE_FORWARD,
	RULE_PAYLOAD,
	RULE_FAULT_OPEN,
	RULE_FAULT_ZERO,
	RULE_FAULT_NO_SAMPLES,
	RULE_KINDS
};

enum {
	MAX_REGISTERS = 32,       /* Of one PMU. */
	MAX_REGISTER_CHOICES = 4, /* In one rule. */
	MAX_EVENT_REGISTERS = 8,  /* That one event holds. */
};

/* The counters that can take an event. */
struct constraint {
	uint64_t counters; /* Any one of these. With 0 it needs none, unless it is @impossible. */
	bool impossible;
	bool pair;    /* It takes two, if they are general ones. */
	bool overlap; /* If a later event finds no counter, this one is tried on its next. */
	bool force;   /* It counts even if other events hold the registers that it needs. */
};

/* Registers that a PMU's events share. An event needs one of them, and tries them in this order. */
struct register_choices {
	uint8_t numbers[MAX_REGISTER_CHOICES]; /* In the driver's register_names. */
	uint8_t count;
	bool is_shared; /* Events that write the same value can use it together. */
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
		/* RULE_IGNORE: bits of config. */
		uint64_t ignored;
		/* RULE_PLACE and RULE_NARROW */
		struct constraint constraint;
		/* RULE_REGISTER */
		struct {
			struct register_choices registers;
			struct operand value;
		};
		/* RULE_NEEDS */
		struct {
			bool needs_leader; /* Otherwise any member will do. */
			uint64_t config;
			uint64_t config_mask;
		};
		/* RULE_FORWARD. With @error, that PMU refuses the event and there is no config. */
		struct {
			const char *pmu;
			uint64_t config;
		} forward;
		/* RULE_PAYLOAD */
		struct payload_rule payload;
		/* RULE_FAULT_OPEN: the one matching open that fails, or 0 for all. */
		uint64_t nth;
	};
};

DEFINE_VEC(rules, struct rule);

/* The first that holds, or NULL. */
const struct rule *rules_find(const struct rules *rules, const struct subject *subject);
