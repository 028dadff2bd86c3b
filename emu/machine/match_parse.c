#include "emu/machine/match_parse.h"

#include "base/limits.h"
#include "base/text.h"
#include "emu/machine/operand_parse.h"

static int parse_number(char *text, uint64_t *ret, struct error *err)
{
	text = text_trim(text);
	if (!parse_u64(text, ret))
		return error_set(
			err, -EINVAL,
			"'%.40s' is not a number; a condition is OPERAND[&MASK], one of = != < >, and a number",
			text);
	return 0;
}

/* NUMBER or LOW-HIGH */
static int parse_range(char *text, struct value_range *range, struct error *err)
{
	text = text_trim(text);

	/* A leading minus stays with its number, so that the message can show it. */
	char *dash = *text ? strchr(text + 1, '-') : NULL;

	if (dash)
		*dash = '\0';
	if (parse_number(text, &range->low, err) < 0)
		return -EINVAL;
	range->high = range->low;
	if (dash && parse_number(dash + 1, &range->high, err) < 0)
		return -EINVAL;
	if (range->high < range->low)
		return error_set(err, -EINVAL,
				 "the range from %.40s runs backwards; write LOW-HIGH", text);
	return 0;
}

/* Numbers and ranges, with "|" between. */
static int parse_values(char *text, struct arena *arena, struct condition *condition,
			struct error *err)
{
	const bool takes_one =
		condition->comparison == COMPARE_BELOW || condition->comparison == COMPARE_ABOVE;

	while (text) {
		struct value_range range;

		if (parse_range(strsep(&text, "|"), &range, err) < 0)
			return -EINVAL;
		if (takes_one && (text || range.low != range.high))
			return error_set(
				err, -EINVAL,
				"'<' and '>' take one number; only '=' and '!=' take a range or several");
		ARENA_PUSH(arena, &condition->values, range);
	}
	return 0;
}

/* Reads the comparison that starts at @sign, and cuts it off the operand. */
static int parse_comparison(char *sign, struct arena *arena, struct condition *condition,
			    struct error *err)
{
	char *values = sign + 1;

	switch (*sign) {
	case '<':
		condition->comparison = COMPARE_BELOW;
		break;
	case '>':
		condition->comparison = COMPARE_ABOVE;
		break;
	case '!':
		condition->comparison = COMPARE_NONE_OF;
		values++;
		break;
	default:
		condition->comparison = COMPARE_ONE_OF;
	}
	*sign = '\0';
	return parse_values(values, arena, condition, err);
}

static int parse_condition(char *text, const struct pmu_def *def, struct arena *arena,
			   struct condition *condition, struct error *err)
{
	const bool is_negated = *text == '!';
	char *operand = is_negated ? text + 1 : text;
	char *sign = strpbrk(operand, "=!<>");

	if (!sign) {
		/* A bare operand is compared with zero. */
		condition->comparison = is_negated ? COMPARE_ONE_OF : COMPARE_NONE_OF;
		ARENA_PUSH(arena, &condition->values, (struct value_range){ 0 });
	} else if (is_negated || (*sign == '!' && sign[1] != '=')) {
		return error_set(err, -EINVAL,
				 "'%.80s': '!' goes before a bare operand, or in '!='", text);
	} else if (parse_comparison(sign, arena, condition, err) < 0) {
		return -EINVAL;
	}
	return operand_parse(operand, def, &condition->operand, err);
}

static bool reads_config(const struct operand *operand)
{
	return operand->kind == OPERAND_FIELD ||
	       (operand->kind == OPERAND_FACT && operand->fact == FACT_MAPPED);
}

int match_parse(const char *text, const struct pmu_def *def, struct arena *arena, struct match *ret,
		struct error *err)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = text_trim(copy);

	*ret = (struct match){ 0 };
	/* A PMU may have a field called "any"; write "any!=0" for that. */
	if (strcaseeq(rest, "any"))
		return 0;
	for (char *part; (part = text_next(&rest, ","));) {
		struct condition condition = { 0 };
		const int r = parse_condition(part, def, arena, &condition, err);

		if (r < 0)
			return r;
		if (ret->conditions.n == MAX_CONDITIONS)
			return error_set(err, -E2BIG, "more conditions than the limit of %d",
					 MAX_CONDITIONS);
		if (reads_config(&condition.operand))
			ret->reads_config = true;
		ARENA_PUSH(arena, &ret->conditions, condition);
	}
	if (!ret->conditions.n)
		return error_set(err, -EINVAL, "no condition; 'any' matches every event");
	return 0;
}
