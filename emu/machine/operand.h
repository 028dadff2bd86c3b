/* The numbers that a driver's rules can read from a request. */
#pragma once

#include "emu/event/format.h"
#include "emu/profile/key.h"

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

/* The hw. keys of a struct pmu_def. Its row must come before those of the rules. */
extern const struct key_type key_type_named_operand;

struct pmu_def;

/* @def supplies the format fields, the files and the hw. keys. @text is cut up. */
int operand_parse(char *text, const struct pmu_def *def, struct operand *ret, struct error *err);
/* The same, but a number will do too, and so will bits as a format file has them: config:0-7. */
int operand_parse_value(char *text, const struct pmu_def *def, struct operand *ret,
			struct error *err);
/* A number, or "~" and the number whose bits are to be left out. @text is cut up. */
int mask_parse(char *text, uint64_t *ret, struct error *err);

uint64_t operand_value(const struct operand *operand, const struct subject *subject);

/* Appends a text that is the same for two operands that read the same bits. */
void operand_describe(const struct operand *operand, struct buf *out);
/* Appends, in the same way, a number that the operand is compared with. */
void operand_describe_value(const struct operand *operand, uint64_t value, struct buf *out);
