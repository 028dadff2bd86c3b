#include "emu/event/encode.h"

#include <inttypes.h>

#include "base/text.h"
#include "emu/event/grammar.h"
#include "emu/event/modifier.h"
#include "emu/event/terms.h"

/* perf makes up this PMU where a machine has no core PMU, so that "cycles" still parses. */
static const struct event_catalog no_catalog;
static const struct mappings no_mappings;
static const struct event_source placeholder_core = {
	.name = "cpu",
	.type = PERF_TYPE_RAW,
	.shown_type = PERF_TYPE_RAW,
	.catalog = &no_catalog,
	.generic = &no_mappings,
};

/* Events that perf counts by itself, with no call to the kernel. */
static const char *const tool_events[] = {
	"duration_time",   "user_time",       "system_time", "has_pmem",     "num_cores",
	"num_cpus",        "num_cpus_online", "num_dies",    "num_packages", "smt_on",
	"system_tsc_freq", "core_wide",       "target_cpu",
};

/* The search for the PMUs that take one event. */
struct pmu_search {
	const struct event_sources *sources;
	struct encodings *out;
	bool found;
	int refusal; /* The first PMU's that refused, with its message in @err. */
	struct error *err;
};

static void store_terms(const struct encoded_terms *terms, struct encoding *encoding)
{
	attr_set_config(&encoding->attr, &terms->config);
	encoding->event = terms->event;
	encoding->attr.perf.freq = terms->freq;
	if (terms->period)
		encoding->attr.perf.sample_period = terms->period;
	if (terms->is_generic)
		encoding->attr.perf.type = terms->generic_type;
}

static int encode_on(const struct event_sources *sources, const struct event_source *pmu,
		     const char *text, struct encodings *out, struct error *err)
{
	struct encoding encoding = { .attr.perf.type = pmu->shown_type };
	struct encoded_terms terms;
	const int r = terms_encode_for(sources, pmu, text, &terms, err);

	if (r < 0)
		return r;
	if (pmu->spoiled_type_file)
		return error_at(err, pmu->spoiled_type_file->where, -EINVAL,
				"%s has no type file with a number", pmu->name);
	if (pmu != &placeholder_core)
		encoding.pmu = pmu;
	store_terms(&terms, &encoding);
	VEC_PUSH(out, encoding);
	return 0;
}

static void try_pmu(struct pmu_search *search, const struct event_source *pmu, const char *terms)
{
	struct error later;
	struct error *err = search->refusal ? &later : search->err;
	const int r = encode_on(search->sources, pmu, terms, search->out, err);

	if (r == 0)
		search->found = true;
	else if (!search->refusal)
		search->refusal = r;
}

static bool is_selected(const struct event_source *pmu, const char *typed)
{
	if (pmu_name_matches(pmu->name, typed))
		return true;
	if (pmu->alias && pmu_name_matches(pmu->alias, typed))
		return true;
	return source_is_core(pmu) && streq(typed, ANY_CORE_PMU);
}

/* perf sorts its core PMUs by name, and takes the first for the default. */
static const struct event_source *default_core(const struct event_sources *sources)
{
	const struct event_source *first = NULL;

	VEC_EACH(pmu, sources)
		if (source_is_core(pmu) && (!first || strcmp(pmu->name, first->name) < 0))
			first = pmu;
	return first;
}

/* The PMU with just that name or, if there is none or it refuses, each that the name selects. */
static void try_pmus_called(struct pmu_search *search, const char *name, const char *terms)
{
	const struct event_source *exact = sources_find_name(search->sources, name);
	const struct event_source *first_core = default_core(search->sources);

	if (streq(name, ANY_CORE_PMU))
		exact = first_core;
	if (exact)
		try_pmu(search, exact, terms);
	if (search->found)
		return;
	VEC_EACH(pmu, search->sources)
		if (is_selected(pmu, name))
			try_pmu(search, pmu, terms);
	if (!exact && !first_core &&
	    (streq(name, placeholder_core.name) || streq(name, ANY_CORE_PMU)))
		try_pmu(search, &placeholder_core, terms);
}

static bool has_event(const struct event_source *pmu, const char *name)
{
	struct generic_id id;

	return catalog_find_event(pmu->catalog, name) || source_find_generic(pmu, name, &id);
}

static void try_pmus_with_event(struct pmu_search *search, const char *name, const char *terms)
{
	/* perf puts the name last, so its config replaces one among the terms. */
	AUTO_FREE char *all = terms && *terms ? xasprintf("%s,%s", terms, name) : xstrdup(name);

	if (!sources_first_core(search->sources) && has_event(&placeholder_core, name))
		try_pmu(search, &placeholder_core, all);
	VEC_EACH(pmu, search->sources)
		if (has_event(pmu, name))
			try_pmu(search, pmu, all);
}

static int refuse_name(const struct event_sources *sources, const struct parsed_event *event,
		       struct error *err)
{
	struct suggestion suggestion = { .word = event->name };
	struct generic_id id;

	for (size_t i = 0; i < ARRAY_SIZE(tool_events); i++)
		if (strcaseeq(event->name, tool_events[i]))
			return error_set(err, -ENOENT, "perf counts '%s' by itself, with no attr",
					 tool_events[i]);
	if (generic_by_name(event->name, &id) && !generic_has_perf_name(id))
		return error_set(
			err, -ENOENT,
			"perf has no event '%.80s', since that cache lacks the operation; write %u:%#" PRIx64,
			event->name, id.type, id.config);
	VEC_EACH(pmu, sources) {
		if (event->terms)
			suggestion_offer(&suggestion, pmu->name);
		/* The instances of one PMU follow each other, and share their events. */
		if (pmu > sources->at && pmu[-1].catalog == pmu->catalog)
			continue;
		VEC_EACH(known, &pmu->catalog->events)
			suggestion_offer(&suggestion, known->name);
	}
	if (event->terms)
		error_write(err, (struct where){ 0 }, "no PMU or event matches '%.80s'",
			    event->name);
	else
		error_write(err, (struct where){ 0 }, "no PMU has an event '%.80s'", event->name);
	error_suggest(err, &suggestion);
	return -ENOENT;
}

static int encode_by_name(const struct event_sources *sources, const struct parsed_event *event,
			  struct encodings *out, struct error *err)
{
	struct pmu_search search = { .sources = sources, .out = out, .err = err };

	if (event->terms)
		try_pmus_called(&search, event->name, event->terms);
	if (!search.found)
		try_pmus_with_event(&search, event->name, event->terms);
	if (search.found)
		return 0;
	if (search.refusal)
		return search.refusal;
	return refuse_name(sources, event, err);
}

static int encode_by_numbers(const struct event_sources *sources, const union attr *numbers,
			     const char *text, struct encodings *out, struct error *err)
{
	const struct config config = attr_config(numbers);
	const struct encoding bare = {
		.pmu = sources_find_for_attr(sources, numbers->perf.type, config.words[0]),
		.attr = *numbers,
	};
	struct encoded_terms terms;
	const int r = terms_encode_over(sources, &config, text ? text : "", &terms, err);

	if (r < 0)
		return r;
	store_terms(&terms, VEC_PUSH(out, bare));
	return 0;
}

static int encode_without_modifiers(const struct event_sources *sources,
				    const struct parsed_event *event, struct encodings *out,
				    struct error *err)
{
	uint64_t code;

	if (!event->name)
		return encode_by_numbers(sources, &event->numbers, event->terms, out, err);
	if (term_parse_raw(event->name, &code) && !sources_find_name(sources, event->name)) {
		const union attr raw = { .perf = { .type = PERF_TYPE_RAW, .config = code } };

		return encode_by_numbers(sources, &raw, event->terms, out, err);
	}
	return encode_by_name(sources, event, out, err);
}

static int encode_event(const struct event_sources *sources, const struct parsed_event *event,
			struct encodings *out, struct error *err)
{
	const size_t first = out->n;
	int r = encode_without_modifiers(sources, event, out, err);

	if (r < 0)
		return r;
	for (size_t i = first; i < out->n; i++) {
		const bool leads_group = event->is_leader && i == first;

		r = modifiers_apply(event->modifiers, true, &out->at[i].attr, err);
		if (r < 0)
			return r;
		r = modifiers_apply(event->group_modifiers, leads_group, &out->at[i].attr, err);
		if (r < 0)
			return r;
	}
	return 0;
}

static int encode_list(const struct event_sources *sources, const char *text, struct encodings *out,
		       struct error *err)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct parsed_events events = { 0 };
	int r = grammar_parse(text, &arena, &events, err);

	if (r < 0)
		return r;
	VEC_EACH(event, &events) {
		r = encode_event(sources, event, out, err);
		if (r < 0)
			return r;
	}
	return 0;
}

int encode(const struct event_sources *sources, const char *text, struct encodings *out,
	   struct error *err)
{
	const size_t before = out->n;
	const int r = encode_list(sources, text, out, err);

	if (r == 0)
		return 0;
	out->n = before;
	if (err->located)
		return r;
	return error_set(err, r, "%.200s: %s", text, err->text);
}

void encoding_print(const struct encoding *encoding, struct buf *out)
{
	const struct config config = attr_config(&encoding->attr);

	buf_printf(out, "%s type=%u", encoding->pmu ? encoding->pmu->name : "-",
		   encoding->attr.perf.type);
	/* Scripts compare whole lines, so config4, which came later, only shows when it is set. */
	for (int word = 0; word < CONFIG_WORDS; word++)
		if (word <= 3 || config.words[word])
			buf_printf(out, " %s=0x%" PRIx64, config_names[word], config.words[word]);
	for (const struct attr_member *member = attr_members; member->name; member++) {
		const uint64_t value = member->get(&encoding->attr);

		if (value && !streq(member->name, "type") && config_word(member->name) < 0)
			buf_printf(out, " %s=%" PRIu64, member->name, value);
	}
}
