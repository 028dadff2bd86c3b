#include "emu/event/terms.h"

#include <inttypes.h>

#include "base/text.h"

struct term {
	const char *name;
	const char *value; /* NULL for a bare term. */
	bool from_event;
};

struct terms {
	struct term *at;
	size_t n;
	size_t room;
};

struct encoder {
	const struct event_catalog *catalog;
	struct terms terms;
	char *texts[2]; /* The terms point into the user's text and the event's. */
	bool is_core;
	bool allows_parameters;
	bool has_parameters;
	struct encoded_terms result;
	struct error *err;
};

static void encoder_free(struct encoder *encoder)
{
	free(encoder->terms.at);
	free(encoder->texts[0]);
	free(encoder->texts[1]);
}

bool term_is_reserved(const char *name)
{
	static const char *const words[] = {
		"name",       "period",          "freq",         "time",        "call-graph",
		"stack-size", "max-stack",       "nr",           "branch_type", "inherit",
		"no-inherit", "overwrite",       "no-overwrite", "percore",     "aux-output",
		"aux-action", "aux-sample-size", "metric-id",    "cpu",         "ratio-to-prev"
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (streq(name, words[i]))
			return true;
	return config_word(name) >= 0 || *name == '@';
}

/* Cuts the next term off *@rest. Single quotes let a name= hold commas. */
static struct term next_term(char **rest)
{
	char *text = *rest;
	char *end = text;

	for (bool quoted = false; *end && (quoted || *end != ','); end++)
		quoted ^= *end == '\'';
	*rest = *end ? end + 1 : NULL;
	*end = '\0';

	const char *name = text_trim(strsep(&text, "="));

	return (struct term){ .name = name, .value = text ? text_trim(text) : NULL };
}

/* perf reads "0x" but not "0X". */
static bool parse_value(const char *text, uint64_t *ret)
{
	return !startswith(text, "0X") && parse_u64(text, ret);
}

static int add_event(struct encoder *e, const struct named_event *event)
{
	if (e->result.event || e->result.is_generic)
		return error_set(e->err, -EINVAL, "'%s' is a second event's name; give one",
				 event->name);
	e->result.event = event;
	e->texts[1] = xstrdup(event->terms);

	char *rest = text_trim(e->texts[1]);
	uint64_t number;

	if (parse_value(rest, &number)) {
		VEC_PUSH(&e->terms, (struct term){ config_names[0], rest, true });
		return 0;
	}
	if (!*rest)
		return error_set(e->err, -EINVAL, "the file of event '%s' is empty", event->name);
	while (rest)
		VEC_PUSH(&e->terms, next_term(&rest))->from_event = true;
	return 0;
}

/* Adds a term of the user's, or what it stands for if it names an event. */
static int add_term(struct encoder *e, struct term term)
{
	const bool is_bare = !term.value && !term_is_reserved(term.name) &&
			     !catalog_find_field(e->catalog, term.name);
	uint64_t number;
	const bool is_given =
		term.value && strcaseeq(term.name, "event") && !parse_value(term.value, &number);
	const char *name = is_given ? term.value : term.name;
	const struct named_event *event =
		is_bare || is_given ? catalog_find_event(e->catalog, name) : NULL;

	if (event)
		return add_event(e, event);
	if (is_bare && e->is_core && !e->result.event && !e->result.is_generic &&
	    generic_by_name(name, &e->result.generic) && type_is_generic(e->result.generic.type))
		e->result.is_generic = true;
	else
		VEC_PUSH(&e->terms, term);
	return 0;
}

static int term_number(const struct encoder *e, const struct term *term, uint64_t *ret)
{
	*ret = 1;
	if (!term->value || parse_value(term->value, ret))
		return 0;
	return error_set(
		e->err, -EINVAL,
		"'%.80s' needs a number, in decimal or with 0x, of at most 64 bits: not '%.40s'",
		term->name, term->value);
}

static bool is_raw(const struct encoder *e, const struct term *term, uint64_t *ret)
{
	return !term->value && *term->name == 'r' && !catalog_find_field(e->catalog, term->name) &&
	       parse_digits(startswith(term->name, "r0x") ?: term->name + 1, 16, ret);
}

/* Whole words are set before any field is deposited, wherever they stand. */
static int apply_reserved(struct encoder *e, const struct term *term)
{
	const int word = config_word(term->name);
	uint64_t raw;

	if (word >= 0)
		return term_number(e, term, &e->result.config.words[word]);
	if (is_raw(e, term, &raw))
		e->result.config.words[0] = raw;
	if (streq(term->name, "name") && !term->value)
		return error_set(e->err, -EINVAL, "'name' needs a text: name=TEXT");
	if (!streq(term->name, "period") && !streq(term->name, "freq"))
		return 0;
	e->result.freq = streq(term->name, "freq");
	return term_number(e, term, &e->result.period);
}

static int refuse_term(const struct encoder *e, const struct term *term)
{
	struct suggestion suggestion = { .word = term->name };

	if (!*term->name)
		return error_set(e->err, -EINVAL, "a term has no name; drop the extra ',' or '='");
	if (term->from_event)
		return error_set(e->err, -EINVAL, "event '%s' uses '%.80s', which format/ lacks",
				 e->result.event->name, term->name);
	if (catalog_find_event(e->catalog, term->name))
		return error_set(e->err, -EINVAL, "'%s' is an event's name, and takes no value",
				 term->name);
	VEC_EACH(field, &e->catalog->fields)
		suggestion_offer(&suggestion, field->name);
	VEC_EACH(event, &e->catalog->events)
		if (!term->value)
			suggestion_offer(&suggestion, event->name);
	error_write(e->err, (struct where){ 0 }, "unknown %s '%.80s'",
		    term->value ? "term" : "term or event", term->name);
	error_suggest(e->err, &suggestion);
	return -EINVAL;
}

static int refuse_field(const struct encoder *e, const struct field *field)
{
	AUTO_FREE char *path = xasprintf("format/%s", field->name);
	const struct file *file = files_find(&e->catalog->files, path);
	struct field ignored;

	field_parse(file->data, &ignored, e->err);
	return error_at(e->err, file->where, -EINVAL, "%s: %s", path, e->err->text);
}

static int check_parameter(struct encoder *e, const struct term *parameter)
{
	e->has_parameters = true;
	if (e->allows_parameters)
		return 0;
	VEC_EACH(term, &e->terms)
		if (streq(term->name, parameter->name) &&
		    (!term->value || !streq(term->value, "?")))
			return 0;
	return error_set(e->err, -EINVAL, "the parameter '%s' needs a value: add %s=N",
			 parameter->name, parameter->name);
}

static int apply_field(struct encoder *e, const struct term *term)
{
	const struct field *field = catalog_find_field(e->catalog, term->name);
	uint64_t value;

	if (term_is_reserved(term->name) || is_raw(e, term, &value))
		return 0;
	if (!field)
		return refuse_term(e, term);
	if (!field->bits)
		return refuse_field(e, field);
	if (term->value && streq(term->value, "?"))
		return check_parameter(e, term);
	if (!term->value && field_width(field) > 1)
		return error_set(e->err, -EINVAL, "'%s' has %d bits, so it needs a value: %s=N",
				 field->name, field_width(field), field->name);

	const int r = term_number(e, term, &value);

	if (r == 0 && value > field_max(field))
		return error_set(e->err, -ERANGE,
				 "'%s' has %d bits: %#" PRIx64
				 " does not fit, the maximum is %" PRIu64,
				 field->name, field_width(field), value, field_max(field));
	field_deposit(field, value, &e->result.config);
	return r;
}

static int apply_terms(struct encoder *e)
{
	int r = 0;

	for (size_t i = 0; r == 0 && i < e->terms.n; i++)
		r = apply_reserved(e, &e->terms.at[i]);
	for (size_t i = 0; r == 0 && i < e->terms.n; i++)
		r = apply_field(e, &e->terms.at[i]);
	return r;
}

int terms_encode_for(const struct event_source *pmu, const char *text, struct encoded_terms *ret,
		     struct error *err)
{
	AUTO(encoder_free)
	struct encoder e = { .catalog = pmu->catalog,
			     .is_core = source_is_core(pmu),
			     .texts = { xstrdup(text) },
			     .err = err };
	char *rest = text_trim(e.texts[0]);
	int r = 0;

	for (rest = *rest ? rest : NULL; r == 0 && rest;)
		r = add_term(&e, next_term(&rest));
	r = r ?: apply_terms(&e);
	*ret = e.result;
	return r;
}

int terms_encode(const struct event_catalog *catalog, const char *text, struct encoded_terms *ret,
		 struct error *err)
{
	const struct event_source plain = { .catalog = catalog };

	return terms_encode_for(&plain, text, ret, err);
}

static enum event_state encode_event(const struct event_catalog *catalog,
				     const struct named_event *event, struct config *ret,
				     struct error *err)
{
	AUTO(encoder_free)
	struct encoder e = { .catalog = catalog, .allows_parameters = true, .err = err };
	const int r = add_event(&e, event) ?: apply_terms(&e);

	*ret = e.result.config;
	if (r < 0)
		return EVENT_BROKEN;
	return e.has_parameters ? EVENT_HAS_PARAMETERS : EVENT_COMPLETE;
}

enum event_state terms_encode_event(const struct event_catalog *catalog,
				    const struct named_event *event, struct config *ret)
{
	struct error ignored;

	return encode_event(catalog, event, ret, &ignored);
}

int terms_check_event(const struct event_catalog *catalog, const struct named_event *event,
		      struct error *err)
{
	struct config ignored;

	return encode_event(catalog, event, &ignored, err) == EVENT_BROKEN ? -EINVAL : 0;
}

void terms_parameters(const struct named_event *event, struct arena *arena, struct strings *names)
{
	for (char *rest = arena_strdup(arena, event->terms); rest;) {
		const struct term term = next_term(&rest);

		if (term.value && streq(term.value, "?"))
			ARENA_PUSH(arena, names, term.name);
	}
}
