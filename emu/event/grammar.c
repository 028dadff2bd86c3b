#include "emu/event/grammar.h"

#include <ctype.h>
#include <linux/hw_breakpoint.h>

#include "base/text.h"
#include "emu/event/modifier.h"
#include "emu/event/term.h"

/* What ends an event, outside its slashes. */
#define EVENT_END ",{}"

struct event_scanner {
	const char *next;
	struct arena *arena;
	struct parsed_events *events;
	struct error *err;
};

/* Takes the text before the first of @stops, without the spaces around it. */
static char *take_until(struct event_scanner *scanner, const char *stops)
{
	const size_t length = strcspn(scanner->next, stops);
	char *text = arena_copy(scanner->arena, scanner->next, length);

	scanner->next += length;
	return text_trim(text);
}

/* Takes @byte if it comes next, after any spaces. */
static bool take_byte(struct event_scanner *scanner, char byte)
{
	scanner->next += strspn(scanner->next, SPACES);
	if (*scanner->next != byte)
		return false;
	scanner->next++;
	return true;
}

/* The name of a PMU, an event or a group, or a number. */
static const char *take_name(struct event_scanner *scanner)
{
	const char *stops = ":/" EVENT_END;
	const char *stop = scanner->next + strcspn(scanner->next, "/" EVENT_END);

	if (take_byte(scanner, '\'')) {
		const char *quoted = take_until(scanner, "'");

		return take_byte(scanner, '\'') ? quoted : "";
	}
	/* A PMU's name may hold the colons of a PCI address. */
	if (*stop == '/' && !isdigit((unsigned char)*scanner->next) &&
	    !startswith(scanner->next, "mem:"))
		stops = "/";
	return take_until(scanner, stops);
}

static int parse_number(struct event_scanner *scanner, const char *what, uint64_t *ret)
{
	const char *text = take_until(scanner, ":/" EVENT_END);

	if (!term_parse_number(text, ret))
		return error_set(scanner->err, -EINVAL,
				 "the %s '%.40s' is no number in decimal or with 0x", what, text);
	return 0;
}

/* ":rw" after a breakpoint's address. No modifier is one of its letters. */
static int parse_access(struct event_scanner *scanner, uint32_t *ret)
{
	*ret = HW_BREAKPOINT_RW;
	if (scanner->next[0] != ':' || !strspn(scanner->next + 1, "rwx"))
		return 0;
	*ret = HW_BREAKPOINT_EMPTY;
	for (scanner->next++; strspn(scanner->next, "rwx"); scanner->next++) {
		uint32_t access = HW_BREAKPOINT_X;

		if (*scanner->next == 'r')
			access = HW_BREAKPOINT_R;
		else if (*scanner->next == 'w')
			access = HW_BREAKPOINT_W;
		if (*ret & access)
			return error_set(scanner->err, -EINVAL, "the access '%c' is given twice",
					 *scanner->next);
		*ret |= access;
	}
	return 0;
}

/* What follows "mem:": ADDRESS[/LENGTH][:ACCESS]. */
static int parse_breakpoint(struct event_scanner *scanner, struct perf_event_attr *attr)
{
	uint64_t address;
	uint64_t length = 0;
	int r = parse_number(scanner, "address", &address);

	if (r < 0)
		return r;
	if (scanner->next[0] == '/' && isdigit((unsigned char)scanner->next[1])) {
		scanner->next++;
		r = parse_number(scanner, "length", &length);
		if (r < 0)
			return r;
	}
	r = parse_access(scanner, &attr->bp_type);
	if (r < 0)
		return r;
	if (!length)
		length = attr->bp_type == HW_BREAKPOINT_X ? HW_BREAKPOINT_LEN_8
							  : HW_BREAKPOINT_LEN_4;
	attr->type = PERF_TYPE_BREAKPOINT;
	attr->bp_addr = address;
	attr->bp_len = length;
	attr->sample_period = 1;
	return 0;
}

/* What follows "TYPE:". */
static int parse_numeric(struct event_scanner *scanner, uint64_t type, struct perf_event_attr *attr)
{
	uint64_t config;
	const int r = parse_number(scanner, "config", &config);

	if (r < 0)
		return r;
	if (type > UINT32_MAX)
		return error_set(scanner->err, -ERANGE, "a type has at most 32 bits");
	attr->type = (uint32_t)type;
	attr->config = config;
	return 0;
}

/* What stands before the terms and the modifiers. */
static int parse_head(struct event_scanner *scanner, struct parsed_event *event)
{
	const char *name = take_name(scanner);
	uint64_t number;

	if (!*name)
		return error_set(scanner->err, -EINVAL,
				 "an event has no name; write NAME or pmu/terms/");
	if (streq(name, "mem") && take_byte(scanner, ':'))
		return parse_breakpoint(scanner, &event->numbers.perf);
	if (term_parse_number(name, &number) && take_byte(scanner, ':'))
		return parse_numeric(scanner, number, &event->numbers.perf);
	event->name = name;
	return 0;
}

static int parse_modifiers(struct event_scanner *scanner, struct parsed_event *event)
{
	uint64_t raw;
	const bool is_by_name = event->name && !term_parse_raw(event->name, &raw);

	/* perf's grammar has no colon after "NAME/TERMS/". */
	if (!is_by_name || !event->terms)
		take_byte(scanner, ':');
	event->modifiers = take_until(scanner, EVENT_END);

	const int r = modifiers_check(event->modifiers, scanner->err);

	if (r < 0 && is_by_name && !event->terms && strlen(event->modifiers) > 3)
		error_append(
			scanner->err,
			". If this is a tracepoint, only a running kernel has its number: write tracepoint/config=ID/");
	if (r < 0)
		return r;
	if (strchr(event->modifiers, 'W'))
		return error_set(scanner->err, -EINVAL,
				 "the modifier 'W' is for a group: write {EVENT,EVENT}:W");
	return 0;
}

static int parse_event(struct event_scanner *scanner)
{
	struct parsed_event event = { .group_modifiers = "" };
	int r = parse_head(scanner, &event);

	if (r < 0)
		return r;
	if (take_byte(scanner, '/')) {
		event.terms = take_until(scanner, "/");
		if (!take_byte(scanner, '/'))
			return error_set(scanner->err, -EINVAL,
					 "the closing '/' is missing; write pmu/terms/");
	}
	r = parse_modifiers(scanner, &event);
	if (r < 0)
		return r;
	ARENA_PUSH(scanner->arena, scanner->events, event);
	return 0;
}

static int refuse_group(struct error *err)
{
	return error_set(err, -EINVAL, "a group is {EVENT,EVENT}, and then :MODIFIERS if any");
}

/* What follows a group's opening brace. */
static int parse_group(struct event_scanner *scanner)
{
	struct parsed_events *events = scanner->events;
	const size_t leader = events->n;
	int r;

	do {
		r = parse_event(scanner);
		if (r < 0)
			return r;
	} while (take_byte(scanner, ','));
	if (!take_byte(scanner, '}'))
		return refuse_group(scanner->err);
	events->at[leader].is_leader = true;
	if (!take_byte(scanner, ':'))
		return 0;

	const char *modifiers = take_until(scanner, EVENT_END);

	if (!*modifiers)
		return refuse_group(scanner->err);
	for (size_t i = leader; i < events->n; i++)
		events->at[i].group_modifiers = modifiers;
	return modifiers_check(modifiers, scanner->err);
}

static int parse_event_or_group(struct event_scanner *scanner)
{
	/* A group may have a name before its brace, which changes no attr. */
	const char *stop = scanner->next + strcspn(scanner->next, ":/" EVENT_END);

	if (*stop != '{')
		return parse_event(scanner);
	scanner->next = stop + 1;
	return parse_group(scanner);
}

int grammar_parse(const char *text, struct arena *arena, struct parsed_events *ret,
		  struct error *err)
{
	struct event_scanner scanner = { .next = text, .arena = arena, .events = ret, .err = err };

	do {
		const int r = parse_event_or_group(&scanner);

		if (r < 0)
			return r;
	} while (take_byte(&scanner, ','));
	if (*scanner.next)
		return refuse_group(err);
	return 0;
}
