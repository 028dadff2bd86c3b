#include "emu/machine/match.h"

#include "base/text.h"

static bool is_listed(const struct condition *condition, uint64_t value)
{
	VEC_EACH(range, &condition->values)
		if (value >= range->low && value <= range->high)
			return true;
	return false;
}

static bool condition_holds(const struct condition *condition, const struct subject *subject)
{
	const uint64_t value = operand_value(&condition->operand, subject);

	switch (condition->comparison) {
	case COMPARE_ONE_OF:
		return is_listed(condition, value);
	case COMPARE_BELOW:
		return value < condition->values.at[0].low;
	case COMPARE_ABOVE:
		return value > condition->values.at[0].low;
	default:
		return !is_listed(condition, value);
	}
}

bool match_holds(const struct match *match, const struct subject *subject)
{
	VEC_EACH(condition, &match->conditions)
		if (!condition_holds(condition, subject))
			return false;
	return true;
}

bool match_selects_config(const struct match *match, struct config *config)
{
	const struct condition *condition = match->conditions.at;

	if (match->conditions.n != 1 || condition->operand.kind != OPERAND_FIELD ||
	    condition->comparison != COMPARE_ONE_OF || condition->values.n != 1 ||
	    condition->values.at[0].low != condition->values.at[0].high)
		return false;
	field_deposit(&condition->operand.field, condition->values.at[0].low, config);
	return true;
}

static const char *describe_condition(const struct condition *condition, struct arena *arena)
{
	AUTO_BUF struct buf text = { 0 };

	operand_describe(&condition->operand, &text);
	buf_printf(&text, " %d", condition->comparison);
	VEC_EACH(range, &condition->values) {
		buf_putc(&text, '|');
		operand_describe_value(&condition->operand, range->low, &text);
		buf_putc(&text, '-');
		operand_describe_value(&condition->operand, range->high, &text);
	}
	return arena_strdup(arena, buf_text(&text));
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void match_describe(const struct match *match, struct buf *out)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings conditions = { 0 };

	VEC_EACH(condition, &match->conditions)
		ARENA_PUSH(&arena, &conditions, describe_condition(condition, &arena));
	VEC_SORT(&conditions, compare_texts);
	VEC_EACH(condition, &conditions)
		buf_printf(out, "%s,", *condition);
}
