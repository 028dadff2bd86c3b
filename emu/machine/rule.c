/* The driver's keys that repeat, each a MATCH and its consequence. */
#include "base/text.h"
#include "emu/machine/pmu.h"
#include "emu/profile/value.h"

const char *const rule_keys[RULE_KINDS] = { "place",           "reject",     "needs",
					    "forward",         "fault.open", "fault.zero",
					    "fault.no_samples" };

static int parse_counters(const struct entry *entry, const char *word, struct placement *placement,
			  struct error *err)
{
	const char *fixed = startswith_nocase(word, "f");
	struct cpuset general;
	uint64_t number;

	if (strcaseeq(word, "pair"))
		placement->pair = true;
	else if (strcaseeq(word, "any"))
		placement->counters |= GENERAL_COUNTERS;
	else if (fixed && parse_u64(fixed, &number) && number < MAX_FIXED_COUNTERS)
		placement->counters |= FIXED_COUNTER(number);
	else if (cpuset_parse(word, &general, err) == 0 &&
		 cpuset_last(&general) < MAX_GENERAL_COUNTERS)
		placement->counters |= general.words[0];
	else
		return entry_error(
			err, entry,
			"'%.40s' is no counter; write a list such as 0-3,f1, 'any' or 'none'",
			word);
	return 0;
}

static int parse_place(const struct entry *entry, char *text, struct rule *rule, struct error *err)
{
	int r = 0;

	if (strcaseeq(text, "none"))
		return 0;
	for (const char *word; r == 0 && (word = text_next(&text, "," SPACES));)
		r = parse_counters(entry, word, &rule->placement, err);
	if (r == 0 && !rule->placement.counters)
		return entry_error(err, entry, "no counter follows the colon");
	return r;
}

static int parse_reject(const struct entry *entry, char *text, struct rule *rule, struct error *err)
{
	const int r = value_errno(entry, text_next(&text, SPACES), "", &rule->error, err);

	rule->why = text ? text_trim(text) : "";
	return r;
}

static int parse_config(const struct entry *entry, char **text, struct rule *rule,
			struct error *err)
{
	const char *word = text_next(text, SPACES) ?: "";

	return parse_u64(word, &rule->config)
		       ? 0
		       : entry_error(err, entry, "expected a config such as 0x400, not '%.40s'",
				     word);
}

static int parse_needs(const struct entry *entry, char *text, struct rule *rule, struct error *err)
{
	const char *role = text_next(&text, SPACES) ?: "";

	rule->needs_leader = strcaseeq(role, "leader");
	if (!rule->needs_leader && !strcaseeq(role, "member"))
		return entry_error(err, entry, "expected 'leader' or 'member', not '%.40s'", role);
	return parse_config(entry, &text, rule, err) ?: parse_reject(entry, text, rule, err);
}

static int parse_forward(const struct entry *entry, char *text, struct rule *rule,
			 struct error *err)
{
	rule->target = text_next(&text, SPACES);

	const int r = parse_config(entry, &text, rule, err);

	if (r == 0 && text_next(&text, SPACES))
		return entry_error(err, entry, "only a PMU and a config follow the colon");
	return r;
}

static int parse_fault(const struct entry *entry, char *text, struct rule *rule, struct error *err)
{
	const int r = value_errno(entry, text_next(&text, SPACES), "", &rule->error, err);

	text = text ? text_trim(text) : NULL;
	if (r == 0 && text && startswith_nocase(text, "nth")) {
		const char *number = startswith_nocase(text_next(&text, SPACES), "nth=");

		if (!number || !parse_u64(number, &rule->nth) || !rule->nth)
			return entry_error(err, entry,
					   "write nth=N, with N from 1 up and no space");
	}
	rule->why = text ? text_trim(text) : "";
	return r;
}

static const struct {
	const char *form;
	int (*parse)(const struct entry *entry, char *text, struct rule *rule, struct error *err);
} consequences[RULE_KINDS] = {
	[RULE_PLACE] = { "MATCH: COUNTERS", parse_place },
	[RULE_REJECT] = { "MATCH: ERRNO [WHY]", parse_reject },
	[RULE_NEEDS] = { "MATCH: leader|member CONFIG ERRNO [WHY]", parse_needs },
	[RULE_FORWARD] = { "MATCH: PMU CONFIG", parse_forward },
	[RULE_FAULT_OPEN] = { "MATCH: ERRNO [nth=N] [WHY]", parse_fault },
	[RULE_FAULT_ZERO] = { "a MATCH alone", NULL },
	[RULE_FAULT_NO_SAMPLES] = { "a MATCH alone", NULL },
};

static int read_rule(const struct entry *entry, enum rule_kind kind, struct pmu_def *def,
		     struct arena *arena, struct error *err)
{
	struct rule *rule =
		ARENA_PUSH(arena, &def->driver.rules[kind],
			   (struct rule){ .text = entry->value, .where = entry->where });
	char *rest = arena_strdup(arena, entry->value);
	const char *match = strsep(&rest, ":");

	if (!rest != !consequences[kind].parse)
		return entry_error(err, entry, "write %s, where MATCH may be 'any'",
				   consequences[kind].form);
	if (match_parse(match, def, arena, &rule->match, err) < 0)
		return entry_error(err, entry, "%s", err->text);
	return rest ? consequences[kind].parse(entry, text_trim(rest), rule, err) : 0;
}

int rules_build(const struct section *keys, struct pmu_def *def, struct arena *arena,
		struct error *err)
{
	int r = 0;

	for (enum rule_kind kind = 0; kind < RULE_KINDS; kind++) {
		AUTO_VEC struct entries entries = section_get_all(keys, rule_keys[kind]);

		for (size_t i = 0; r == 0 && i < entries.n; i++)
			r = entry_check_room(&entries.at[i], arena, err)
				    ?: read_rule(&entries.at[i], kind, def, arena, err);
	}
	return r;
}

const struct rule *driver_find_rule(const struct driver *driver, enum rule_kind kind,
				    const struct subject *subject)
{
	VEC_EACH(rule, &driver->rules[kind])
		if (match_holds(&rule->match, subject))
			return rule;
	return NULL;
}
