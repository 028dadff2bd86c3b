/* A rule's MATCH: conditions on a request. */
#pragma once

#include "emu/event/format.h"

enum fact {
	FACT_TASK,
	FACT_SAMPLING,
	FACT_UNPRIVILEGED,
	FACT_GENERIC,
	FACT_LEADER,
	FACT_LEADER_SAMPLING,
	FACT_FOREIGN,
	FACT_PARANOID,
	FACTS
};

/* What a MATCH looks at. */
struct subject {
	const union attr *attr; /* As requested. */
	struct config config;   /* After a generic event is mapped. */
	uint64_t facts[FACTS];
};

struct condition {
	const struct attr_member *member; /* The operand is this, or else... */
	struct field field;               /* ...this, if it has bits, or else... */
	enum fact fact;                   /* ...this. */
	uint64_t mask;
	char comparison; /* '=', '!', '<' or '>' */
	uint64_t value;
};

struct match {
	VEC(struct condition) conditions;
	bool reads_config;
};

struct pmu_def;

/* @def supplies the format fields. */
int match_parse(const char *text, const struct pmu_def *def, struct arena *arena, struct match *ret,
		struct error *err);
bool match_holds(const struct match *match, const struct subject *subject);
/* Appends a text that is the same for two matches that differ only in how they are written. */
void match_describe(const struct match *match, struct buf *out);
