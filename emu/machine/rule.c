#include "emu/machine/rule.h"

#include <inttypes.h>

#include "base/text.h"
#include "emu/machine/pmu.h"
#include "emu/profile/value.h"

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
	rule->placement = (struct placement){ 0 };
	if (strcaseeq(text, "none"))
		return 0;
	for (const char *word; (word = text_next(&text, "," SPACES));) {
		const int r = parse_counters(entry, word, &rule->placement, err);

		if (r < 0)
			return r;
	}
	if (!rule->placement.counters)
		return entry_error(err, entry, "no counter follows the colon");
	return 0;
}

static void describe_place(const struct rule *rule, struct buf *out)
{
	buf_printf(out, "%" PRIx64 " %d", rule->placement.counters, rule->placement.pair);
}

static int parse_reject(const struct entry *entry, char *text, struct rule *rule, struct error *err)
{
	const int r = value_errno(entry, text_next_word(&text), "", &rule->error, err);

	rule->why = text_rest(text);
	return r;
}

static int parse_config(const struct entry *entry, const char *word, uint64_t *ret,
			struct error *err)
{
	if (!parse_u64(word, ret))
		return entry_error(err, entry, "expected a config such as 0x400, not '%.40s'",
				   word);
	return 0;
}

static int parse_needs(const struct entry *entry, char *text, struct rule *rule, struct error *err)
{
	const char *role = text_next_word(&text);

	rule->needs_leader = strcaseeq(role, "leader");
	if (!rule->needs_leader && !strcaseeq(role, "member"))
		return entry_error(err, entry, "expected 'leader' or 'member', not '%.40s'", role);

	const int r = parse_config(entry, text_next_word(&text), &rule->config, err);

	if (r < 0)
		return r;
	return parse_reject(entry, text, rule, err);
}

static void describe_needs(const struct rule *rule, struct buf *out)
{
	buf_printf(out, "%d %" PRIx64, rule->needs_leader, rule->config);
}

static int parse_forward(const struct entry *entry, char *text, struct rule *rule,
			 struct error *err)
{
	rule->forward.pmu = text_next_word(&text);

	const int r = parse_config(entry, text_next_word(&text), &rule->forward.config, err);

	if (r < 0)
		return r;
	if (*text_rest(text))
		return entry_error(err, entry, "only a PMU and a config follow the colon");
	return 0;
}

static void describe_forward(const struct rule *rule, struct buf *out)
{
	buf_printf(out, "%" PRIx64 " %s", rule->forward.config, rule->forward.pmu);
}

static int parse_fault(const struct entry *entry, char *text, struct rule *rule, struct error *err)
{
	const int r = value_errno(entry, text_next_word(&text), "", &rule->error, err);

	if (r < 0)
		return r;
	rule->nth = 0;
	if (startswith_nocase(text_rest(text), "nth")) {
		const char *number = startswith_nocase(text_next_word(&text), "nth=");

		if (!number || !parse_u64(number, &rule->nth) || !rule->nth)
			return entry_error(err, entry,
					   "write nth=N, with N from 1 up and no space");
	}
	rule->why = text_rest(text);
	return 0;
}

static void describe_fault(const struct rule *rule, struct buf *out)
{
	buf_printf(out, "%" PRIu64, rule->nth);
}

/* What follows the colon of each kind. */
static const struct consequence {
	const char *form;
	/* NULL if nothing does. */
	int (*parse)(const struct entry *entry, char *text, struct rule *rule, struct error *err);
	/* Appends the kind's part of the union, in any form, so that "diff" can compare it. */
	void (*describe)(const struct rule *rule, struct buf *out);
} consequences[RULE_KINDS] = {
	[RULE_PLACE] = { .form = "MATCH: COUNTERS",
			 .parse = parse_place,
			 .describe = describe_place },
	[RULE_REJECT] = { .form = "MATCH: ERRNO [WHY]", .parse = parse_reject },
	[RULE_NEEDS] = { .form = "MATCH: leader|member CONFIG ERRNO [WHY]",
			 .parse = parse_needs,
			 .describe = describe_needs },
	[RULE_FORWARD] = { .form = "MATCH: PMU CONFIG",
			   .parse = parse_forward,
			   .describe = describe_forward },
	[RULE_FAULT_OPEN] = { .form = "MATCH: ERRNO [nth=N] [WHY]",
			      .parse = parse_fault,
			      .describe = describe_fault },
	[RULE_FAULT_ZERO] = { .form = "a MATCH alone" },
	[RULE_FAULT_NO_SAMPLES] = { .form = "a MATCH alone" },
};

static int parse_rule(const struct entry *entry, const struct key_reader *reader, struct rule *rule)
{
	const struct consequence *consequence = &consequences[rule->kind];
	struct error *err = reader->err;
	char *rest = arena_strdup(reader->arena, entry->value);
	const char *match = strsep(&rest, ":");
	const bool has_colon = rest != NULL;

	if (has_colon != (consequence->parse != NULL))
		return entry_error(err, entry, "write %s, where MATCH may be 'any'",
				   consequence->form);
	if (match_parse(match, reader->object, reader->arena, &rule->match, err) < 0)
		return entry_error(err, entry, "%s", err->text);
	if (!consequence->parse)
		return 0;
	return consequence->parse(entry, text_trim(rest), rule, err);
}

static int read_rules(const struct key *key, const struct key_reader *reader)
{
	AUTO_VEC struct entries entries = section_get_all(reader->section, key->name);
	const enum rule_kind kind = (enum rule_kind)key->variant;
	struct pmu_def *def = reader->object;

	VEC_EACH(entry, &entries) {
		struct rule rule = {
			.kind = kind, .text = entry->value, .where = entry->where, .why = ""
		};
		int r = entry_check_room(entry, reader->arena, reader->err);

		if (r < 0)
			return r;
		r = parse_rule(entry, reader, &rule);
		if (r < 0)
			return r;
		ARENA_PUSH(reader->arena, &def->driver.rules[kind], rule);
	}
	return 0;
}

/* A rule's WHY is a comment, so it is no part of what the rule means. */
static const char *rule_meaning(const struct rule *rule, struct arena *arena)
{
	AUTO_BUF struct buf text = { 0 };

	match_describe(&rule->match, &text);
	buf_printf(&text, ":%d ", rule->error);
	if (consequences[rule->kind].describe)
		consequences[rule->kind].describe(rule, &text);
	buf_putc(&text, ';');
	return arena_strdup(arena, buf_text(&text));
}

static void write_rules(const struct key *key, const void *object, struct key_values *out)
{
	const struct pmu_def *def = object;

	VEC_EACH(rule, &def->driver.rules[key->variant]) {
		struct key_value *value = key_value_add(out, key->name, "%s", rule->text);

		value->meaning = rule_meaning(rule, out->arena);
		value->is_ordered = true;
	}
}

const struct key_type key_type_rules = { .read_all = read_rules, .write = write_rules };

const struct rule *rules_find(const struct rules *rules, const struct subject *subject)
{
	VEC_EACH(rule, rules)
		if (match_holds(&rule->match, subject))
			return rule;
	return NULL;
}
