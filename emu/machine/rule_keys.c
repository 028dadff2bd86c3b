#include "emu/machine/rule_keys.h"

#include <inttypes.h>

#include "base/text.h"
#include "emu/machine/match_parse.h"
#include "emu/machine/operand_parse.h"
#include "emu/machine/payload_parse.h"
#include "emu/profile/value.h"

/* What follows a rule's colon, on its way into the rule. */
struct rule_parser {
	const struct entry *entry;
	char *text; /* What is left of it. */
	struct pmu_def *def;
	struct arena *arena;
	struct error *err;
};

static int parse_ignore(struct rule_parser *p, struct rule *rule)
{
	if (mask_parse(p->text, &rule->ignored, p->err) < 0)
		return entry_error(p->err, p->entry, "%s", p->err->text);
	return 0;
}

static void describe_ignore(const struct rule *rule, struct buf *out)
{
	buf_printf(out, "%" PRIx64, rule->ignored);
}

static int add_counters(struct rule_parser *p, const char *word, struct constraint *constraint)
{
	const char *fixed = startswith_nocase(word, "f");
	struct cpuset general;
	uint64_t number;

	if (strcaseeq(word, "pair"))
		constraint->pair = true;
	else if (strcaseeq(word, "overlap"))
		constraint->overlap = true;
	else if (strcaseeq(word, "force"))
		constraint->force = true;
	else if (strcaseeq(word, "any"))
		constraint->counters |= GENERAL_COUNTERS;
	else if (fixed && parse_u64(fixed, &number) && number < MAX_FIXED_COUNTERS)
		constraint->counters |= FIXED_COUNTER(number);
	else if (cpuset_parse(word, &general, p->err) == 0 &&
		 cpuset_last(&general) < MAX_GENERAL_COUNTERS)
		constraint->counters |= general.words[0];
	else
		return entry_error(
			p->err, p->entry,
			"'%.40s' is no counter; write a list such as 0-3,f1, 'any' or 'none'",
			word);
	return 0;
}

static int parse_place(struct rule_parser *p, struct rule *rule)
{
	rule->constraint = (struct constraint){ .impossible = strcaseeq(p->text, "nowhere") };
	if (rule->constraint.impossible || strcaseeq(p->text, "none"))
		return 0;
	for (const char *word; (word = text_next(&p->text, "," SPACES));) {
		const int r = add_counters(p, word, &rule->constraint);

		if (r < 0)
			return r;
	}
	if (!rule->constraint.counters)
		return entry_error(p->err, p->entry, "no counter follows the colon");
	return 0;
}

static int parse_narrow(struct rule_parser *p, struct rule *rule)
{
	const bool needs_none = strcaseeq(p->text, "none");
	const int r = parse_place(p, rule);

	if (r < 0)
		return r;
	if (needs_none || rule->constraint.pair || rule->constraint.overlap ||
	    rule->constraint.force)
		return entry_error(
			p->err, p->entry,
			"write the counters that are left, or 'nowhere'; the other words belong to 'place'");
	return 0;
}

static void describe_place(const struct rule *rule, struct buf *out)
{
	const struct constraint *constraint = &rule->constraint;

	buf_printf(out, "%" PRIx64 " %d %d %d %d", constraint->counters, constraint->impossible,
		   constraint->pair, constraint->overlap, constraint->force);
}

/* A register comes to be by being named. */
static int add_register(struct rule_parser *p, const char *name, struct register_choices *choices)
{
	struct strings *names = &p->def->driver.register_names;
	size_t number = 0;

	if (choices->count == MAX_REGISTER_CHOICES)
		return entry_error(p->err, p->entry,
				   "more registers to choose from than the limit of %d",
				   MAX_REGISTER_CHOICES);
	while (number < names->n && !strcaseeq(names->at[number], name))
		number++;
	if (number == MAX_REGISTERS)
		return entry_error(p->err, p->entry,
				   "the PMU has more registers than the limit of %d",
				   MAX_REGISTERS);
	if (number == names->n)
		ARENA_PUSH(p->arena, names, name);
	choices->numbers[choices->count++] = (uint8_t)number;
	return 0;
}

static int parse_register(struct rule_parser *p, struct rule *rule)
{
	rule->registers = (struct register_choices){ 0 };
	/* Commas part the names, with or without spaces; a space alone ends them. */
	for (bool has_more = true; has_more;) {
		char *item = text_trim(strsep(&p->text, ","));
		const char *name = text_next_word(&item);

		has_more = p->text != NULL;
		if (!*name || (has_more && *text_rest(item)))
			return entry_error(
				p->err, p->entry,
				"write the registers with commas between, then the value, as in 'a,b config1'");

		const int r = add_register(p, name, &rule->registers);

		if (r < 0)
			return r;
		if (!has_more)
			p->text = item;
	}
	rule->registers.is_shared = *text_rest(p->text) != '\0';
	if (rule->registers.is_shared &&
	    operand_parse_value(p->text, p->def, &rule->value, p->err) < 0)
		return entry_error(p->err, p->entry, "%s", p->err->text);
	return 0;
}

static void describe_register(const struct rule *rule, struct buf *out)
{
	for (size_t i = 0; i < rule->registers.count; i++)
		buf_printf(out, "%u,", rule->registers.numbers[i]);
	if (rule->registers.is_shared)
		operand_describe(&rule->value, out);
}

static int parse_reject(struct rule_parser *p, struct rule *rule)
{
	const int r = value_errno(p->entry, text_next_word(&p->text), "", &rule->error, p->err);

	rule->why = text_rest(p->text);
	return r;
}

static int parse_config(struct rule_parser *p, const char *word, uint64_t *ret)
{
	if (!parse_u64(word, ret))
		return entry_error(p->err, p->entry, "expected a config such as 0x400, not '%.40s'",
				   word);
	return 0;
}

static int parse_needs(struct rule_parser *p, struct rule *rule)
{
	const char *role = text_next_word(&p->text);

	rule->needs_leader = strcaseeq(role, "leader");
	if (!rule->needs_leader && !strcaseeq(role, "member"))
		return entry_error(p->err, p->entry, "expected 'leader' or 'member', not '%.40s'",
				   role);

	AUTO_FREE char *config = xstrdup(text_next_word(&p->text));
	char *mask = config;
	const int r = parse_config(p, strsep(&mask, "&"), &rule->config);

	if (r < 0)
		return r;
	rule->config_mask = UINT64_MAX;
	if (mask && mask_parse(mask, &rule->config_mask, p->err) < 0)
		return entry_error(p->err, p->entry, "%s", p->err->text);
	return parse_reject(p, rule);
}

static void describe_needs(const struct rule *rule, struct buf *out)
{
	buf_printf(out, "%d %" PRIx64 "&%" PRIx64, rule->needs_leader, rule->config,
		   rule->config_mask);
}

static int parse_forward(struct rule_parser *p, struct rule *rule)
{
	rule->forward.pmu = text_next_word(&p->text);
	rule->forward.config = 0;

	const char *word = text_next_word(&p->text);

	rule->error = errno_by_name(word);
	if (rule->error) {
		rule->why = text_rest(p->text);
		return 0;
	}

	const int r = parse_config(p, word, &rule->forward.config);

	if (r < 0)
		return r;
	if (*text_rest(p->text))
		return entry_error(p->err, p->entry, "only a PMU and a config follow the colon");
	return 0;
}

static void describe_forward(const struct rule *rule, struct buf *out)
{
	buf_printf(out, "%" PRIx64 " %s", rule->forward.config, rule->forward.pmu);
}

static int parse_payload(struct rule_parser *p, struct rule *rule)
{
	if (payload_rule_parse(p->text, p->def, &rule->payload, p->err) < 0)
		return entry_error(p->err, p->entry, "%s", p->err->text);
	return 0;
}

static void describe_payload(const struct rule *rule, struct buf *out)
{
	payload_rule_describe(&rule->payload, out);
}

static int parse_fault(struct rule_parser *p, struct rule *rule)
{
	const int r = value_errno(p->entry, text_next_word(&p->text), "", &rule->error, p->err);

	if (r < 0)
		return r;
	rule->nth = 0;
	if (startswith_nocase(text_rest(p->text), "nth")) {
		const char *number = startswith_nocase(text_next_word(&p->text), "nth=");

		if (!number || !parse_u64(number, &rule->nth) || !rule->nth)
			return entry_error(p->err, p->entry,
					   "write nth=N, with N from 1 up and no space");
	}
	rule->why = text_rest(p->text);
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
	int (*parse)(struct rule_parser *p, struct rule *rule);
	/* Appends the kind's part of the union, in any form, so that "diff" can compare it. */
	void (*describe)(const struct rule *rule, struct buf *out);
} consequences[RULE_KINDS] = {
	[RULE_IGNORE] = { .form = "MATCH: MASK",
			  .parse = parse_ignore,
			  .describe = describe_ignore },
	[RULE_PLACE] = { .form = "MATCH: COUNTERS",
			 .parse = parse_place,
			 .describe = describe_place },
	[RULE_NARROW] = { .form = "MATCH: COUNTERS",
			  .parse = parse_narrow,
			  .describe = describe_place },
	[RULE_REGISTER] = { .form = "MATCH: NAMES [VALUE]",
			    .parse = parse_register,
			    .describe = describe_register },
	[RULE_REJECT] = { .form = "MATCH: ERRNO [WHY]", .parse = parse_reject },
	[RULE_NEEDS] = { .form = "MATCH: leader|member CONFIG ERRNO [WHY]",
			 .parse = parse_needs,
			 .describe = describe_needs },
	[RULE_FORWARD] = { .form = "MATCH: PMU CONFIG",
			   .parse = parse_forward,
			   .describe = describe_forward },
	[RULE_PAYLOAD] = { .form = "MATCH: OPERATIONS [DETAIL]...",
			   .parse = parse_payload,
			   .describe = describe_payload },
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

	struct rule_parser parser = {
		.entry = entry,
		.text = text_trim(rest),
		.def = reader->object,
		.arena = reader->arena,
		.err = err,
	};

	return consequence->parse(&parser, rule);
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

const struct key_type key_type_rules = { .read_all = read_rules,
					 .write = write_rules,
					 .is_for_opens = true };
