#include "emu/machine/rule.h"

const struct rule *rules_find(const struct rules *rules, const struct subject *subject)
{
	VEC_EACH(rule, rules)
		if (match_holds(&rule->match, subject))
			return rule;
	return NULL;
}
