/* A rule's MATCH: conditions on a request. */
#pragma once

#include "emu/machine/operand.h"

/* From @low to @high, both included. */
struct value_range {
	uint64_t low;
	uint64_t high;
};

enum comparison {
	COMPARE_ONE_OF,
	COMPARE_NONE_OF,
	COMPARE_BELOW,
	COMPARE_ABOVE,
};

struct condition {
	struct operand operand;
	enum comparison comparison;
	VEC(struct value_range) values; /* Never empty. Below and above have one number. */
};

struct match {
	VEC(struct condition) conditions;
	bool reads_config; /* It means something only once a generic event has its config. */
};

bool match_holds(const struct match *match, const struct subject *subject);
/* If @match only asks for one value of one field, this puts that value into @config. */
bool match_selects_config(const struct match *match, struct config *config);
/* Appends a text that is the same for two matches that differ only in how they are written. */
void match_describe(const struct match *match, struct buf *out);
