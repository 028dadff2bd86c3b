#include "emu/machine/payload_parse.h"

#include "base/text.h"
#include "emu/machine/operand_parse.h"

static const char *const operation_names[] = { "none",       "loads",   "stores",
					       "operations", "fetches", NULL };
static const char *const level_words[MEMORY_LEVELS + 1] = { "l1",         "l2",     "llc",
							    "peer",       "memory", "remote",
							    "remote-peer" };

/* Gives the index of @word. */
static int find_word(const char *word, const char *const *words, struct error *err)
{
	AUTO_BUF struct buf list = { 0 };

	for (int i = 0; words[i]; i++) {
		if (strcaseeq(word, words[i]))
			return i;
		buf_printf(&list, "%s%s", i > 0 ? ", " : "", words[i]);
	}
	return error_set(err, -EINVAL, "expected one of %s, not '%.40s'", buf_text(&list), word);
}

static int parse_levels(char *text, unsigned int *ret, struct error *err)
{
	*ret = 0;
	while (text) {
		const int level = find_word(strsep(&text, "|"), level_words, err);

		if (level < 0)
			return level;
		*ret |= 1U << level;
	}
	return 0;
}

static int parse_capabilities(char *text, const struct pmu_def *def, uint32_t *ret,
			      struct error *err)
{
	struct operand value;
	const int r = operand_parse_value(text, def, &value, err);

	if (r < 0)
		return r;
	if (value.kind != OPERAND_CONSTANT || value.constant == 0 || value.constant > UINT32_MAX)
		return error_set(
			err, -EINVAL,
			"the capabilities of IBS are a number of 32 bits, as in ibs=0x3ff");
	*ret = (uint32_t)value.constant;
	return 0;
}

static int parse_detail(char *word, const struct pmu_def *def, struct payload_rule *rule,
			struct error *err)
{
	char *value = word;

	strsep(&value, "=");
	if (value && strcaseeq(word, "from"))
		return parse_levels(value, &rule->levels, err);
	if (value && strcaseeq(word, "above"))
		return operand_parse_value(value, def, &rule->threshold, err);
	if (value && strcaseeq(word, "ibs"))
		return parse_capabilities(value, def, &rule->ibs_capabilities, err);
	if (!value && strcaseeq(word, "source"))
		rule->source = SOURCE_WHOLE;
	else if (!value && strcaseeq(word, "l1-hit"))
		rule->source = SOURCE_L1_ONLY;
	else if (!value && strcaseeq(word, "weight"))
		rule->has_weight = true;
	else if (!value && strcaseeq(word, "instruction-weight"))
		rule->has_instruction_weight = true;
	else
		return error_set(
			err, -EINVAL,
			"'%.40s' is not source, l1-hit, weight, instruction-weight, from=LEVELS, above=OPERAND or ibs=NUMBER; no space may stand beside '='",
			word);
	return 0;
}

int payload_rule_parse(char *text, const struct pmu_def *def, struct payload_rule *ret,
		       struct error *err)
{
	const int operations =
		find_word(text_or_empty(text_next(&text, "," SPACES)), operation_names, err);

	if (operations < 0)
		return operations;
	*ret = (struct payload_rule){ .operations = (enum sampled_operations)operations,
				      .levels = BIT(MEMORY_LEVELS) - 1 };
	for (char *word; (word = text_next(&text, "," SPACES));) {
		const int r = parse_detail(word, def, ret, err);

		if (r < 0)
			return r;
	}
	return 0;
}

void payload_rule_describe(const struct payload_rule *rule, struct buf *out)
{
	buf_printf(out, "%d %d %d %d %x %x ", rule->operations, rule->source, rule->has_weight,
		   rule->has_instruction_weight, rule->levels, rule->ibs_capabilities);
	operand_describe(&rule->threshold, out);
}
