#include "emu/event/term.h"

#include <inttypes.h>

#include "base/cpuset.h"
#include "base/text.h"

enum {
	MAX_HEX_DIGITS = 16
};

enum term_value {
	TERM_NUMBER,
	TERM_FLAG,
	TERM_32_BITS,
	TERM_TEXT,
	TERM_BRANCH_TYPES,
	TERM_RATIO,
	TERM_CPUS,
};

struct reserved_term {
	const char *name;
	enum term_value value;
};

/* Besides the config words. */
static const struct reserved_term reserved_terms[] = {
	{ .name = "aux-action", .value = TERM_TEXT },
	{ .name = "aux-output", .value = TERM_NUMBER },
	{ .name = "aux-sample-size", .value = TERM_32_BITS },
	{ .name = "branch_type", .value = TERM_BRANCH_TYPES },
	{ .name = "call-graph", .value = TERM_TEXT },
	{ .name = "cpu", .value = TERM_CPUS },
	{ .name = "freq", .value = TERM_NUMBER },
	{ .name = "inherit", .value = TERM_NUMBER },
	{ .name = LEGACY_CACHE_TERM, .value = TERM_NUMBER },
	{ .name = LEGACY_HARDWARE_TERM, .value = TERM_NUMBER },
	{ .name = "max-stack", .value = TERM_NUMBER },
	{ .name = "metric-id", .value = TERM_TEXT },
	{ .name = "name", .value = TERM_TEXT },
	{ .name = "no-inherit", .value = TERM_NUMBER },
	{ .name = "no-overwrite", .value = TERM_NUMBER },
	{ .name = "nr", .value = TERM_NUMBER },
	{ .name = "overwrite", .value = TERM_NUMBER },
	{ .name = "percore", .value = TERM_FLAG },
	{ .name = "period", .value = TERM_NUMBER },
	{ .name = "ratio-to-prev", .value = TERM_RATIO },
	{ .name = "stack-size", .value = TERM_NUMBER },
	{ .name = "time", .value = TERM_FLAG },
};

static const char *const branch_types[] = {
	"u",         "k",         "hv",    "any",      "any_call", "any_ret", "ind_call",
	"abort_tx",  "in_tx",     "no_tx", "cond",     "ind_jmp",  "call",    "no_flags",
	"no_cycles", "save_type", "stack", "hw_index", "priv",     "counter",
};

struct event_term term_next(char **rest)
{
	char *text = *rest;
	char *end = text;
	bool quoted = false;

	/* Single quotes let a value hold commas. */
	for (; *end && (quoted || *end != ','); end++)
		if (*end == '\'')
			quoted = !quoted;
	*rest = *end ? end + 1 : NULL;
	*end = '\0';

	struct event_term term = { .name = text_trim(strsep(&text, "=")) };

	if (text)
		term.value = text_trim(text);
	return term;
}

static bool parse_hex(const char *digits, uint64_t *ret)
{
	return strlen(digits) <= MAX_HEX_DIGITS && parse_digits(digits, 16, ret);
}

bool term_parse_number(const char *text, uint64_t *ret)
{
	const char *hex = startswith(text, "0x");

	if (hex)
		return parse_hex(hex, ret);
	return parse_digits(text, 10, ret);
}

bool term_parse_raw(const char *text, uint64_t *ret)
{
	return *text == 'r' && parse_hex(text + 1, ret);
}

int term_number(const struct event_term *term, uint64_t *ret, struct error *err)
{
	*ret = 1;
	if (!term->value || term_parse_number(term->value, ret))
		return 0;
	return error_set(
		err, -EINVAL,
		"'%.80s' needs a number, in decimal or with 0x, of at most 64 bits: not '%.40s'",
		term->name, term->value);
}

static const struct reserved_term *find_reserved(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(reserved_terms); i++)
		if (streq(name, reserved_terms[i].name))
			return &reserved_terms[i];
	return NULL;
}

bool term_is_reserved(const char *name)
{
	/* "@sink" is a setting for an AUX driver. */
	return find_reserved(name) || config_word(name) >= 0 || *name == '@';
}

static int check_number(const struct event_term *term, uint64_t most, struct error *err)
{
	uint64_t number;
	const int r = term_number(term, &number, err);

	if (r < 0)
		return r;
	if (number > most)
		return error_set(err, -ERANGE, "'%s' is at most %" PRIu64 ", not %" PRIu64,
				 term->name, most, number);
	return 0;
}

/* Appends the value, without its quotes, to @out. */
static int read_text(const struct event_term *term, struct buf *out, struct error *err)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_*?[].!-:";
	const char *text = term->value;
	uint64_t number;

	if (!text || !*text)
		return error_set(err, -EINVAL, "'%s' needs a text: %s=TEXT", term->name,
				 term->name);
	if (term_parse_number(text, &number))
		return error_set(
			err, -EINVAL,
			"'%s' needs a text, and perf takes %s for a number; write '%s' in single quotes",
			term->name, text, text);

	const bool quoted = strlen(text) > 2 && *text == '\'' && endswith(text, "'");

	if (quoted)
		buf_add(out, text + 1, strlen(text) - 2);
	else
		buf_puts(out, text);
	for (const char *letter = out->data; *letter; letter++)
		if (!strchr(plain, *letter) && !(quoted && strchr(",=", *letter)))
			return error_set(
				err, -EINVAL,
				"'%s' takes letters, digits and _*?[].!-:, or also ',' and '=' in single quotes: not %.40s",
				term->name, text);
	return 0;
}

static int check_branch_types(char *list, struct error *err)
{
	if (streq(list, "no"))
		return 0;
	while (list) {
		struct suggestion suggestion = { .word = strsep(&list, ",") };
		bool is_known = false;

		for (size_t i = 0; i < ARRAY_SIZE(branch_types); i++) {
			suggestion_offer(&suggestion, branch_types[i]);
			if (strcaseeq(suggestion.word, branch_types[i]))
				is_known = true;
		}
		if (is_known)
			continue;
		error_write(err, (struct where){ 0 }, "unknown branch_type '%.40s'",
			    suggestion.word);
		error_suggest(err, &suggestion);
		return -EINVAL;
	}
	return 0;
}

static int check_ratio(const char *text, struct error *err)
{
	double ratio;

	if (!parse_double(text, &ratio) || ratio <= 0)
		return error_set(err, -EINVAL,
				 "'ratio-to-prev' needs a ratio above 0, such as 0.5: not '%.40s'",
				 text);
	return 0;
}

static int check_cpu_list(const char *text, const struct event_sources *sources, struct error *err)
{
	struct cpuset cpus;

	if (!sources || streq(text, ANY_CORE_PMU) || sources_find_name(sources, text))
		return 0;
	if (cpuset_parse(text, &cpus, err) < 0)
		return error_set(err, -EINVAL,
				 "'cpu' needs a CPU, a range or a PMU's name: not '%.40s'", text);
	return 0;
}

static int check_text(const struct event_term *term, enum term_value kind,
		      const struct event_sources *sources, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };
	const int r = read_text(term, &text, err);

	if (r < 0)
		return r;
	if (kind == TERM_BRANCH_TYPES)
		return check_branch_types(text.data, err);
	if (kind == TERM_RATIO)
		return check_ratio(text.data, err);
	if (kind == TERM_CPUS)
		return check_cpu_list(text.data, sources, err);
	return 0;
}

int term_check_reserved(const struct event_term *term, const struct event_sources *sources,
			struct error *err)
{
	const struct reserved_term *reserved = find_reserved(term->name);
	uint64_t number;

	if (*term->name == '@')
		return 0;
	if (!reserved || reserved->value == TERM_NUMBER)
		return term_number(term, &number, err);
	if (reserved->value == TERM_FLAG)
		return check_number(term, 1, err);
	if (reserved->value == TERM_32_BITS)
		return check_number(term, UINT32_MAX, err);
	if (reserved->value == TERM_CPUS && term_number(term, &number, err) == 0)
		return check_number(term, sources ? (uint64_t)sources->last_cpu : UINT64_MAX, err);
	return check_text(term, reserved->value, sources, err);
}
