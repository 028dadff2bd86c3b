#include "emu/machine/match.h"

#include <inttypes.h>

#include "base/text.h"
#include "emu/machine/pmu.h"

static const char *const fact_names[FACTS] = {
	"is.task",   "is.sampling",        "is.unprivileged", "is.generic",
	"is.leader", "is.leader_sampling", "is.foreign",      "paranoid",
};

static int parse_operand(const char *name, const struct pmu_def *def, struct condition *condition,
			 struct error *err)
{
	const struct field *field = catalog_find_field(&def->catalog, name);
	const char *member = startswith_nocase(name, "attr.");
	struct suggestion suggestion = { .word = member ?: name };

	if (field && field->bits) {
		condition->field = *field;
		return 0;
	}
	for (int word = 0; !member && word < CONFIG_WORDS; word++) {
		suggestion_offer(&suggestion, config_names[word]);
		if (strcaseeq(name, config_names[word])) {
			condition->field = (struct field){ config_names[word], UINT64_MAX, word };
			return 0;
		}
	}
	for (condition->fact = 0; !member && condition->fact < FACTS; condition->fact++) {
		suggestion_offer(&suggestion, fact_names[condition->fact]);
		if (strcaseeq(name, fact_names[condition->fact]))
			return 0;
	}
	for (condition->member = attr_members; member && condition->member->name;
	     condition->member++) {
		suggestion_offer(&suggestion, condition->member->name);
		if (strcaseeq(member, condition->member->name))
			return 0;
	}
	VEC_EACH(known, &def->catalog.fields)
		if (!member && known->bits)
			suggestion_offer(&suggestion, known->name);
	error_write(err, (struct where){ 0 },
		    "'%.80s' is no format field of %.80s, config word, attr.NAME or is.NAME", name,
		    def->section);
	error_suggest(err, &suggestion);
	return -EINVAL;
}

static int parse_number(char *text, uint64_t *ret, struct error *err)
{
	text = text_trim(text);
	return parse_u64(text, ret)
		       ? 0
		       : error_set(
				 err, -EINVAL,
				 "'%.40s' is not a number; a condition is OPERAND[&MASK], one of = != < >, and a number",
				 text);
}

static int parse_condition(char *text, const struct pmu_def *def, struct condition *condition,
			   struct error *err)
{
	const bool negated = *text == '!';
	char *sign = strpbrk(text + negated, "=!<>");
	int r = 0;

	*condition = (struct condition){ .mask = UINT64_MAX, .comparison = negated ? '=' : '!' };
	if (sign && (negated || (*sign == '!' && sign[1] != '=')))
		return error_set(err, -EINVAL,
				 "'%.80s': '!' goes before a bare operand, or in '!='", text);
	if (sign) {
		condition->comparison = *sign;
		r = parse_number(sign + 1 + (*sign == '!'), &condition->value, err);
		*sign = '\0';
	}
	text += negated;

	const char *operand = text_trim(strsep(&text, "&"));

	if (r == 0 && text)
		r = parse_number(text, &condition->mask, err);
	return r ?: parse_operand(operand, def, condition, err);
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
		struct condition condition;
		const int r = parse_condition(part, def, &condition, err);

		if (r < 0)
			return r;
		if (ret->conditions.n == MAX_CONDITIONS)
			return error_set(err, -E2BIG, "more conditions than the limit of %d",
					 MAX_CONDITIONS);
		ret->reads_config |= condition.field.bits != 0;
		ARENA_PUSH(arena, &ret->conditions, condition);
	}
	return ret->conditions.n
		       ? 0
		       : error_set(err, -EINVAL, "no condition; 'any' matches every event");
}

static bool condition_holds(const struct condition *condition, const struct subject *subject)
{
	uint64_t value;

	if (condition->member)
		value = condition->member->get(subject->attr);
	else if (condition->field.bits)
		value = field_extract(&condition->field, &subject->config);
	else
		value = subject->facts[condition->fact];
	value &= condition->mask;
	switch (condition->comparison) {
	case '=':
		return value == condition->value;
	case '<':
		return value < condition->value;
	case '>':
		return value > condition->value;
	default:
		return value != condition->value;
	}
}

bool match_holds(const struct match *match, const struct subject *subject)
{
	VEC_EACH(condition, &match->conditions)
		if (!condition_holds(condition, subject))
			return false;
	return true;
}

static const char *describe_condition(const struct condition *condition, struct arena *arena)
{
	const struct field *field = &condition->field;
	const char *test = arena_printf(arena, "&%" PRIx64 "%c%" PRIx64, condition->mask,
					condition->comparison, condition->value);
	struct config mask = { 0 };
	struct config value = { 0 };

	if (condition->member)
		return arena_printf(arena, "%s %s", condition->member->name, test);
	if (!field->bits)
		return arena_printf(arena, " %d %s", condition->fact, test);
	if (condition->value > field_max(field))
		return arena_printf(arena, "%s %" PRIx64 "%s", config_names[field->word],
				    field->bits, test);

	/* Name the attr's bits, so that "event=0x3c" and "config&0xff=0x3c" come out the same. */
	field_deposit(field, condition->mask, &mask);
	field_deposit(field, condition->value, &value);
	return arena_printf(arena, "%s&%" PRIx64 "%c%" PRIx64, config_names[field->word],
			    mask.words[field->word], condition->comparison,
			    value.words[field->word]);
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
