/* The numbers that a driver's rules can read from a request. */
#pragma once

#include "emu/event/format.h"

/* What the kernel knows of a request besides its attr. */
enum fact {
	FACT_TASK,
	FACT_SAMPLING,
	FACT_UNPRIVILEGED,
	FACT_GENERIC,
	FACT_MAPPED,
	FACT_LEADER,
	FACT_LEADER_SAMPLING,
	FACT_FOREIGN,
	FACT_PARANOID,
	FACT_BRANCHES,
	FACT_LEADER_BRANCHES,
	FACTS
};

/* As a profile writes them. */
extern const char *const fact_names[FACTS];

/* A request, as a rule sees it. */
struct subject {
	const union attr *attr; /* As requested. */
	struct config config;   /* After a generic event is mapped. */
	uint64_t facts[FACTS];
};

enum operand_kind {
	OPERAND_CONSTANT,
	OPERAND_FIELD,
	OPERAND_MEMBER,
	OPERAND_FACT,
};

/* OPERAND[&MASK] */
struct operand {
	enum operand_kind kind;
	union {
		uint64_t constant;
		struct field field; /* A format field, or a whole config word. */
		const struct attr_member *member;
		enum fact fact;
	};
	uint64_t mask;
};

/* A key hw.NAME. */
struct named_operand {
	const char *name; /* With its prefix. */
	const char *text;
	struct operand operand;
};

DEFINE_VEC(named_operands, struct named_operand);

uint64_t operand_value(const struct operand *operand, const struct subject *subject);

/* Appends a text that is the same for two operands that read the same bits. */
void operand_describe(const struct operand *operand, struct buf *out);
/* Appends, in the same way, a number that the operand is compared with. */
void operand_describe_value(const struct operand *operand, uint64_t value, struct buf *out);
