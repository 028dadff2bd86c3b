/*
 * As in perf, a list of terms is encoded in three steps. An event's name is replaced by the terms
 * that it stands for. Then perf's own terms apply in order, each replacing a whole word. Last, the
 * values of the format fields are ORed in.
 */
#include "emu/event/terms.h"

#include <inttypes.h>

#include "base/text.h"

struct term_encoder {
	const struct event_catalog *catalog;
	const struct event_sources *sources; /* NULL if only the catalog is known. */
	const struct event_source *pmu;      /* Likewise. */
	bool allows_parameters;

	VEC(struct event_term) terms;
	char *user_text; /* The terms point into these two. */
	char *event_text;
	bool has_event;
	bool has_parameters;
	bool has_user_period;
	struct encoded_terms result;
	struct error *err;
};

#define AUTO_ENCODER AUTO(encoder_free)

static void encoder_free(struct term_encoder *encoder)
{
	free(encoder->terms.at);
	free(encoder->user_text);
	free(encoder->event_text);
}

static bool is_parameter(const struct event_term *term)
{
	return term->value && streq(term->value, "?");
}

/* Adds the terms that the event called @name stands for. */
static int add_definition(struct term_encoder *encoder, const char *name, const char *definition)
{
	if (encoder->has_event)
		return error_set(encoder->err, -EINVAL, "'%s' is a second event's name; give one",
				 name);
	encoder->has_event = true;
	encoder->event_text = xstrdup(definition);

	char *rest = text_trim(encoder->event_text);
	uint64_t number;

	if (!*rest)
		return error_set(encoder->err, -EINVAL, "the file of event '%s' is empty", name);
	if (term_parse_number(rest, &number)) {
		VEC_PUSH(
			&encoder->terms,
			(struct event_term){ .name = "config", .value = rest, .from_event = true });
		return 0;
	}
	while (rest) {
		struct event_term term = term_next(&rest);

		term.from_event = true;
		VEC_PUSH(&encoder->terms, term);
	}
	return 0;
}

static int add_named_event(struct term_encoder *encoder, const struct named_event *event)
{
	encoder->result.event = event;
	return add_definition(encoder, event->name, event->terms);
}

static int add_generic_event(struct term_encoder *encoder, const char *name, struct generic_id id)
{
	const char *term = "config";

	if (id.type == PERF_TYPE_HARDWARE)
		term = LEGACY_HARDWARE_TERM;
	else if (id.type == PERF_TYPE_HW_CACHE)
		term = LEGACY_CACHE_TERM;

	AUTO_FREE char *definition = xasprintf("%s=%" PRIu64, term, id.config);

	return add_definition(encoder, name, definition);
}

/* The name that @term would give an event, as in "cycles" or "event=cycles"; else NULL. */
static const char *event_name_in(const struct term_encoder *encoder, const struct event_term *term)
{
	uint64_t number;

	if (term->value) {
		if (strcaseeq(term->name, "event") && !term_parse_number(term->value, &number))
			return term->value;
		return NULL;
	}
	if (term_is_reserved(term->name) || catalog_find_field(encoder->catalog, term->name))
		return NULL;
	return term->name;
}

static int add_user_term(struct term_encoder *encoder, struct event_term term)
{
	const char *name = event_name_in(encoder, &term);
	const struct named_event *event = name ? catalog_find_event(encoder->catalog, name) : NULL;
	struct generic_id id;

	if (event)
		return add_named_event(encoder, event);
	if (name && encoder->pmu && source_find_generic(encoder->pmu, name, &id))
		return add_generic_event(encoder, name, id);
	VEC_PUSH(&encoder->terms, term);
	return 0;
}

static int add_user_terms(struct term_encoder *encoder, const char *text)
{
	encoder->user_text = xstrdup(text);

	char *rest = text_trim(encoder->user_text);

	if (!*rest)
		return 0;
	while (rest) {
		const int r = add_user_term(encoder, term_next(&rest));

		if (r < 0)
			return r;
	}
	return 0;
}

/* "r1c0" or "r0x1c0". */
static bool is_raw(const struct term_encoder *encoder, const struct event_term *term, uint64_t *ret)
{
	if (term->value || catalog_find_field(encoder->catalog, term->name))
		return false;
	if (startswith(term->name, "r0x"))
		return term_parse_number(term->name + 1, ret);
	return term_parse_raw(term->name, ret);
}

static int apply_generic(struct term_encoder *encoder, const struct event_term *term,
			 struct generic_id id)
{
	struct encoded_terms *result = &encoder->result;

	if (!encoder->pmu || !source_is_core(encoder->pmu))
		return error_set(encoder->err, -EINVAL, "'%s' needs a core PMU", term->name);
	if (result->is_generic)
		return error_set(encoder->err, -EINVAL, "'%s' asks for a second event; give one",
				 term->name);
	if (!generic_exists(id))
		return error_set(encoder->err, -ERANGE, "'%s': Linux has no event %#" PRIx64,
				 term->name, id.config);
	result->is_generic = true;
	result->generic_type = id.type;
	result->config.words[0] = id.config;
	if (encoder->sources->uses_extended_type)
		result->config.words[0] |= (uint64_t)encoder->pmu->shown_type
					   << PERF_PMU_TYPE_SHIFT;
	return 0;
}

static int apply_period(struct term_encoder *encoder, const struct event_term *term,
			uint64_t number)
{
	const bool is_frequency = streq(term->name, "freq");

	/* An event's own period is only a default. */
	if (encoder->has_user_period && term->from_event)
		return 0;
	if (encoder->has_user_period && is_frequency != encoder->result.freq)
		return error_set(encoder->err, -EINVAL,
				 "'period' and 'freq' exclude each other; give one");
	if (!term->from_event)
		encoder->has_user_period = true;
	encoder->result.freq = is_frequency;
	encoder->result.period = number;
	return 0;
}

static int apply_reserved(struct term_encoder *encoder, const struct event_term *term)
{
	const int word = config_word(term->name);
	const int r = term_check_reserved(term, encoder->sources, encoder->err);
	uint64_t number = 1;

	if (r < 0)
		return r;
	if (term->value && !term_parse_number(term->value, &number))
		return 0;
	if (word >= 0)
		encoder->result.config.words[word] = number;
	if (streq(term->name, "period") || streq(term->name, "freq"))
		return apply_period(encoder, term, number);
	if (streq(term->name, LEGACY_HARDWARE_TERM))
		return apply_generic(
			encoder, term,
			(struct generic_id){ .type = PERF_TYPE_HARDWARE, .config = number });
	if (streq(term->name, LEGACY_CACHE_TERM))
		return apply_generic(
			encoder, term,
			(struct generic_id){ .type = PERF_TYPE_HW_CACHE, .config = number });
	return 0;
}

static int refuse_unknown_term(const struct term_encoder *encoder, const struct event_term *term)
{
	const struct event_catalog *catalog = encoder->catalog;
	struct suggestion suggestion = { .word = term->name };
	struct error *err = encoder->err;

	if (!*term->name)
		return error_set(err, -EINVAL, "a term has no name; drop the extra ',' or '='");
	if (term->from_event)
		return error_set(err, -EINVAL, "event '%s' uses '%.80s', which format/ lacks",
				 encoder->result.event->name, term->name);
	if (catalog_find_event(catalog, term->name))
		return error_set(err, -EINVAL, "'%s' is an event's name, and takes no value",
				 term->name);
	VEC_EACH(field, &catalog->fields)
		suggestion_offer(&suggestion, field->name);
	if (term->value) {
		error_write(err, (struct where){ 0 }, "unknown term '%.80s'", term->name);
	} else {
		VEC_EACH(event, &catalog->events)
			suggestion_offer(&suggestion, event->name);
		error_write(err, (struct where){ 0 }, "unknown term or event '%.80s'", term->name);
	}
	error_suggest(err, &suggestion);
	return -EINVAL;
}

static int refuse_malformed_field(const struct term_encoder *encoder, const struct field *field)
{
	AUTO_FREE char *path = xasprintf("format/%s", field->name);
	const struct file *file = files_find(&encoder->catalog->files, path);
	struct field ignored;

	field_parse(file->data, &ignored, encoder->err);
	return error_at(encoder->err, file->where, -EINVAL, "%s: %s", path, encoder->err->text);
}

static int check_parameter(struct term_encoder *encoder, const struct event_term *parameter)
{
	encoder->has_parameters = true;
	if (encoder->allows_parameters)
		return 0;
	VEC_EACH(term, &encoder->terms)
		if (streq(term->name, parameter->name) && !is_parameter(term))
			return 0;
	return error_set(encoder->err, -EINVAL, "the parameter '%s' needs a value: add %s=N",
			 parameter->name, parameter->name);
}

static int apply_field(struct term_encoder *encoder, const struct event_term *term)
{
	const struct field *field = catalog_find_field(encoder->catalog, term->name);
	uint64_t value;

	if (!field)
		return refuse_unknown_term(encoder, term);
	if (!field->bits)
		return refuse_malformed_field(encoder, field);
	if (is_parameter(term))
		return check_parameter(encoder, term);
	if (!term->value && field_width(field) > 1)
		return error_set(encoder->err, -EINVAL,
				 "'%s' has %d bits, so it needs a value: %s=N", field->name,
				 field_width(field), field->name);

	const int r = term_number(term, &value, encoder->err);

	if (r < 0)
		return r;
	if (value > field_max(field))
		return error_set(encoder->err, -ERANGE,
				 "'%s' has %d bits: %#" PRIx64
				 " does not fit, the maximum is %" PRIu64,
				 field->name, field_width(field), value, field_max(field));
	field_deposit(field, value, &encoder->result.config);
	return 0;
}

static int apply_terms(struct term_encoder *encoder)
{
	uint64_t raw;
	int r;

	VEC_EACH(term, &encoder->terms) {
		if (is_raw(encoder, term, &raw))
			encoder->result.config.words[0] = raw;
		if (!term_is_reserved(term->name))
			continue;
		r = apply_reserved(encoder, term);
		if (r < 0)
			return r;
	}
	VEC_EACH(term, &encoder->terms) {
		if (term_is_reserved(term->name) || is_raw(encoder, term, &raw))
			continue;
		r = apply_field(encoder, term);
		if (r < 0)
			return r;
	}
	return 0;
}

static int encode_text(struct term_encoder *encoder, const char *text, struct encoded_terms *ret)
{
	int r = add_user_terms(encoder, text);

	if (r == 0)
		r = apply_terms(encoder);
	*ret = encoder->result;
	return r;
}

int terms_encode(const struct event_catalog *catalog, const char *text, struct encoded_terms *ret,
		 struct error *err)
{
	AUTO_ENCODER struct term_encoder encoder = { .catalog = catalog, .err = err };

	return encode_text(&encoder, text, ret);
}

int terms_encode_for(const struct event_sources *sources, const struct event_source *pmu,
		     const char *text, struct encoded_terms *ret, struct error *err)
{
	AUTO_ENCODER struct term_encoder encoder = {
		.catalog = pmu->catalog,
		.sources = sources,
		.pmu = pmu,
		.err = err,
	};

	return encode_text(&encoder, text, ret);
}

int terms_encode_over(const struct event_sources *sources, const struct config *config,
		      const char *text, struct encoded_terms *ret, struct error *err)
{
	const struct event_catalog no_fields = { 0 };
	AUTO_ENCODER struct term_encoder encoder = {
		.catalog = &no_fields,
		.sources = sources,
		.result.config = *config,
		.err = err,
	};
	const int r = encode_text(&encoder, text, ret);

	VEC_EACH(term, &encoder.terms)
		if (*term->name && (*term->name == '@' || !term_is_reserved(term->name)))
			return error_set(err, -EINVAL,
					 "the term '%.80s' needs a PMU; write pmu/terms/",
					 term->name);
	return r;
}

static enum event_state encode_definition(const struct event_catalog *catalog,
					  const struct named_event *event, struct config *ret,
					  struct error *err)
{
	AUTO_ENCODER struct term_encoder encoder = {
		.catalog = catalog,
		.allows_parameters = true,
		.err = err,
	};
	int r = add_named_event(&encoder, event);

	if (r == 0)
		r = apply_terms(&encoder);
	*ret = encoder.result.config;
	if (r < 0)
		return EVENT_BROKEN;
	return encoder.has_parameters ? EVENT_HAS_PARAMETERS : EVENT_COMPLETE;
}

enum event_state terms_encode_event(const struct event_catalog *catalog,
				    const struct named_event *event, struct config *ret)
{
	struct error ignored;

	return encode_definition(catalog, event, ret, &ignored);
}

int terms_check_event(const struct event_catalog *catalog, const struct named_event *event,
		      struct error *err)
{
	struct config ignored;

	if (encode_definition(catalog, event, &ignored, err) == EVENT_BROKEN)
		return -EINVAL;
	return 0;
}

void terms_parameters(const struct named_event *event, struct arena *arena, struct strings *names)
{
	for (char *rest = arena_strdup(arena, event->terms); rest;) {
		const struct event_term term = term_next(&rest);

		if (is_parameter(&term))
			ARENA_PUSH(arena, names, term.name);
	}
}
