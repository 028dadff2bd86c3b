#include "emu/event/encode.h"

#include <inttypes.h>

#include "base/text.h"
#include "emu/event/modifier.h"
#include "emu/event/terms.h"

static int shown_type(const struct event_source *pmu, uint32_t *ret, struct error *err)
{
	if (pmu->spoiled_type_file)
		return error_at(err, pmu->spoiled_type_file->where, -EINVAL,
				"%s has no type file with a number", pmu->name);
	*ret = pmu->shown_type;
	return 0;
}

static int encode_on(const struct event_sources *sources, const struct event_source *pmu,
		     const char *terms, struct encodings *out, struct error *err)
{
	struct encoding encoding = { .pmu = pmu };
	struct perf_event_attr *attr = &encoding.attr.perf;
	struct encoded_terms encoded;
	const int r =
		terms_encode_for(pmu, terms, &encoded, err) ?: shown_type(pmu, &attr->type, err);

	if (r < 0)
		return r;
	if (encoded.is_generic) {
		encoded.config.words[0] |= encoded.generic.config;
		if (sources_count_cores(sources) > 1)
			encoded.config.words[0] |= (uint64_t)attr->type << 32;
		attr->type = encoded.generic.type;
	}
	attr_set_config(&encoding.attr, &encoded.config);
	attr->sample_period = encoded.period;
	attr->freq = encoded.freq;
	encoding.event = encoded.event;
	VEC_PUSH(out, encoding);
	return 0;
}

static bool is_called(const struct event_source *pmu, const char *typed)
{
	return pmu_name_matches(pmu->name, typed) ||
	       (pmu->alias && pmu_name_matches(pmu->alias, typed));
}

enum selection {
	BY_PMU_NAME,
	BY_EVENT_NAME
};

static bool has_event(const struct event_source *pmu, const char *name)
{
	struct generic_id id;

	return catalog_find_event(pmu->catalog, name) ||
	       (source_is_core(pmu) && generic_by_name(name, &id) && type_is_generic(id.type));
}

/* 1 if some selected PMU took the terms, 0 if none was selected, else the first refusal. */
static int encode_on_each(const struct event_sources *sources, enum selection selection,
			  const char *name, const char *terms, struct encodings *out,
			  struct error *err)
{
	const size_t before = out->n;
	int refusal = 0;

	VEC_EACH(pmu, sources) {
		struct error later;

		if (selection == BY_PMU_NAME ? !is_called(pmu, name) : !has_event(pmu, name))
			continue;

		const int r = encode_on(sources, pmu, terms, out, refusal ? &later : err);

		refusal = refusal ?: r;
	}
	return out->n > before ? 1 : refusal;
}

/* Where the PMU with just this name refuses the terms, perf tries the name as a prefix. */
static int encode_on_exact(const struct event_sources *sources, const struct event_source *exact,
			   const char *name, const char *terms, struct encodings *out,
			   struct error *err)
{
	const int r = encode_on(sources, exact, terms, out, err);
	struct error ignored;

	return r < 0 && encode_on_each(sources, BY_PMU_NAME, name, terms, out, &ignored) > 0 ? 0
											     : r;
}

/* Events that need no PMU's files: software ones, and generic or raw ones with no core PMU. */
static int encode_numbered(const struct event_sources *sources, struct generic_id id,
			   const char *terms, struct encodings *out, struct error *err)
{
	const struct event_catalog bare = { 0 };
	struct encoding encoding = { .pmu = sources_find_type(sources, id.type) };
	struct encoded_terms encoded;
	const int r = terms_encode(&bare, terms, &encoded, err);

	if (!encoding.pmu && id.type == PERF_TYPE_RAW)
		encoding.pmu = sources_first_core(sources);
	encoded.config.words[0] |= id.config;
	attr_set_config(&encoding.attr, &encoded.config);
	encoding.attr.perf.type = id.type;
	encoding.attr.perf.sample_period = encoded.period;
	encoding.attr.perf.freq = encoded.freq;
	if (r == 0)
		VEC_PUSH(out, encoding);
	return r;
}

static int refuse_name(const struct event_sources *sources, const char *name, bool has_terms,
		       struct error *err)
{
	struct suggestion suggestion = { .word = name };

	VEC_EACH(pmu, sources)
		if (has_terms)
			suggestion_offer(&suggestion, pmu->name);
	VEC_EACH(pmu, sources)
		VEC_EACH(event, &pmu->catalog->events)
			suggestion_offer(&suggestion, event->name);
	error_write(err, (struct where){ 0 },
		    has_terms ? "no PMU or event matches '%.80s'" : "no PMU has an event '%.80s'",
		    name);
	error_suggest(err, &suggestion);
	return -ENOENT;
}

/* "NAME" or, with @terms, "NAME/TERMS/". */
static int encode_named(const struct event_sources *sources, const char *name, const char *terms,
			struct encodings *out, struct error *err)
{
	const struct event_source *exact = terms ? sources_find_name(sources, name) : NULL;
	AUTO_FREE char *both = xasprintf("%s%s%s", name, terms && *terms ? "," : "", terms ?: "");
	struct generic_id id = { PERF_TYPE_RAW, 0 };

	if (exact)
		return encode_on_exact(sources, exact, name, terms, out, err);

	int r = terms ? encode_on_each(sources, BY_PMU_NAME, name, terms, out, err) : 0;

	r = r ?: encode_on_each(sources, BY_EVENT_NAME, name, both, out, err);
	if (r)
		return MIN(r, 0);
	if ((*name == 'r' && parse_digits(name + 1, 16, &id.config)) || generic_by_name(name, &id))
		return encode_numbered(sources, id, terms ?: "", out, err);
	return refuse_name(sources, name, terms, err);
}

/* The first of @stops that is outside slashes, quotes and braces, or the end. */
static char *find_outside(char *text, const char *stops)
{
	bool in_terms = false;
	bool quoted = false;

	for (int braces = 0; *text; text++) {
		if (!in_terms && !braces && strchr(stops, *text))
			break;
		quoted ^= in_terms && *text == '\'';
		in_terms ^= !quoted && *text == '/';
		braces += in_terms ? 0 : (*text == '{') - (*text == '}');
	}
	return text;
}

static int encode_event(const struct event_sources *sources, char *text,
			const char *group_modifiers, struct encodings *out, struct error *err)
{
	char *slash = strchr(text, '/');
	char *modifiers = slash ? strrchr(text, '/') : strchr(text, ':');
	const size_t first = out->n;

	if (slash && modifiers == slash)
		return error_set(err, -EINVAL, "the closing '/' is missing; write pmu/terms/");
	if (modifiers)
		*modifiers++ = '\0';
	if (slash)
		*slash++ = '\0';
	if (!*text_trim(text))
		return error_set(err, -EINVAL, "an event has no name; write NAME or pmu/terms/");

	int r = encode_named(sources, text_trim(text), slash, out, err);

	for (size_t i = first; r == 0 && i < out->n; i++)
		r = modifiers_apply(modifiers ? text_trim(modifiers) : "", group_modifiers, i == 0,
				    &out->at[i].attr, err);
	return r;
}

static int encode_list(const struct event_sources *sources, char *text, const char *group_modifiers,
		       struct encodings *out, struct error *err);

static int encode_group(const struct event_sources *sources, char *text, struct encodings *out,
			struct error *err)
{
	AUTO_VEC struct encodings members = { 0 };
	char *end = strrchr(text, '}');

	if (!end || (end[1] && end[1] != ':'))
		return error_set(err, -EINVAL,
				 "a group is {EVENT,EVENT}, and then :MODIFIERS if any");
	*end++ = '\0';

	const int r = encode_list(sources, text + 1, end + (*end == ':'), &members, err);

	VEC_EACH(member, &members)
		VEC_PUSH(out, *member);
	return r;
}

/* @group_modifiers is NULL outside a group. */
static int encode_list(const struct event_sources *sources, char *text, const char *group_modifiers,
		       struct encodings *out, struct error *err)
{
	int r = 0;

	for (bool more = true; r == 0 && more;) {
		char *end = find_outside(text, ",");

		more = *end;
		*end = '\0';
		text = text_trim(text);
		r = *text == '{' && !group_modifiers
			    ? encode_group(sources, text, out, err)
			    : encode_event(sources, text, group_modifiers ?: "", out, err);
		text = end + 1;
	}
	return r;
}

int encode(const struct event_sources *sources, const char *text, struct encodings *out,
	   struct error *err)
{
	AUTO_FREE char *copy = xstrdup(text);
	const size_t before = out->n;
	const int r = encode_list(sources, copy, NULL, out, err);

	if (r == 0)
		return 0;
	out->n = before;
	return err->located ? r : error_set(err, r, "%.200s: %s", text, err->text);
}

static bool encoding_member_is_extra(const struct attr_member *member)
{
	return !streq(member->name, "type") && !startswith(member->name, "config");
}

void encoding_print(const struct encoding *encoding, struct buf *out)
{
	const struct config config = attr_config(&encoding->attr);

	buf_printf(out, "%s type=%u", encoding->pmu ? encoding->pmu->name : "-",
		   encoding->attr.perf.type);
	/* Scripts compare whole lines, so config4, which came later, is only shown when it is set.
	 */
	for (int word = 0; word < CONFIG_WORDS; word++)
		if (word <= 3 || config.words[word])
			buf_printf(out, " %s=0x%" PRIx64, config_names[word], config.words[word]);
	for (const struct attr_member *member = attr_members; member->name; member++)
		if (encoding_member_is_extra(member) && member->get(&encoding->attr))
			buf_printf(out, " %s=%" PRIu64, member->name, member->get(&encoding->attr));
}
