#include "emu/machine/operand.h"

#include <inttypes.h>

const char *const fact_names[FACTS] = {
	[FACT_TASK] = "is.task",
	[FACT_SAMPLING] = "is.sampling",
	[FACT_UNPRIVILEGED] = "is.unprivileged",
	[FACT_GENERIC] = "is.generic",
	[FACT_MAPPED] = "is.mapped",
	[FACT_LEADER] = "is.leader",
	[FACT_LEADER_SAMPLING] = "is.leader_sampling",
	[FACT_FOREIGN] = "is.foreign",
	[FACT_PARANOID] = "paranoid",
	[FACT_BRANCHES] = "branches",
	[FACT_LEADER_BRANCHES] = "leader_branches",
};

uint64_t operand_value(const struct operand *operand, const struct subject *subject)
{
	switch (operand->kind) {
	case OPERAND_FIELD:
		/* Most rules read a whole word, which needs no gathering of bits. */
		if (operand->field.bits == UINT64_MAX)
			return subject->config.words[operand->field.word] & operand->mask;
		return field_extract(&operand->field, &subject->config) & operand->mask;
	case OPERAND_MEMBER:
		return operand->member->get(subject->attr) & operand->mask;
	case OPERAND_FACT:
		return subject->facts[operand->fact] & operand->mask;
	default:
		return operand->constant & operand->mask;
	}
}

/* The bits of the field's config word that @value sets. */
static uint64_t bits_in_word(const struct field *field, uint64_t value)
{
	struct config config = { 0 };

	field_deposit(field, value, &config);
	return config.words[field->word];
}

void operand_describe(const struct operand *operand, struct buf *out)
{
	switch (operand->kind) {
	case OPERAND_FIELD:
		/* Name the attr's bits, so that "event" and "config&0xff" come out the same. */
		buf_printf(out, "%s&%" PRIx64, config_names[operand->field.word],
			   bits_in_word(&operand->field, operand->mask));
		break;
	case OPERAND_MEMBER:
		buf_printf(out, "attr.%s&%" PRIx64, operand->member->name, operand->mask);
		break;
	case OPERAND_FACT:
		buf_printf(out, "%s&%" PRIx64, fact_names[operand->fact], operand->mask);
		break;
	default:
		buf_printf(out, "%" PRIx64, operand->constant & operand->mask);
	}
}

void operand_describe_value(const struct operand *operand, uint64_t value, struct buf *out)
{
	if (operand->kind != OPERAND_FIELD)
		buf_printf(out, "%" PRIx64, value);
	else if (value > field_max(&operand->field))
		buf_printf(out, "%" PRIx64 " (too wide)", value);
	else
		buf_printf(out, "%" PRIx64, bits_in_word(&operand->field, value));
}
