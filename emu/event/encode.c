#include "emu/event/encode.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "base/text.h"
#include "emu/event/modifier.h"
#include "emu/event/terms.h"

static const char *without_prefix(const char *name)
{
	return startswith(name, "uncore_") ?: name;
}

bool pmu_name_matches(const char *name, const char *typed)
{
	name = without_prefix(name);
	typed = without_prefix(typed);
	if (strpbrk(typed, "*?["))
		return fnmatch(typed, name, 0) == 0;

	const char *suffix = startswith(name, typed);

	if (!suffix || !*suffix)
		return suffix;
	suffix += *suffix == '_';

	const size_t length = strlen(suffix);

	return (length && strspn(suffix, "0123456789") == length) ||
	       (length > 2 && strspn(suffix, "0123456789abcdefABCDEF") == length);
}

static size_t count_core_pmus(const struct machine *machine)
{
	size_t count = 0;

	VEC_EACH(def, &machine->defs)
		count += (*def)->driver.takes_generic ? (*def)->instances : 0;
	return count;
}

/* A program knows only what the file says, and a profile may spoil that on purpose. */
static int shown_type(const struct machine *machine, const struct pmu *pmu, uint32_t *ret,
		      struct error *err)
{
	const struct file *file = files_find_any(&pmu->def->files, "type");
	AUTO_FREE char *line = pmu_file_line(&machine->topology, pmu, "type");
	uint64_t type = pmu->type;

	if (file && (!line || !parse_digits(line, 10, &type) || type > UINT32_MAX))
		return error_at(err, file->where, -EINVAL, "%s has no type file with a number",
				pmu->name);
	*ret = (uint32_t)type;
	return 0;
}

static int encode_on(const struct machine *machine, const struct pmu *pmu, const char *terms,
		     struct encodings *out, struct error *err)
{
	struct encoding encoding = { .pmu = pmu };
	struct perf_event_attr *attr = &encoding.attr.perf;
	struct encoded_terms encoded;
	const int r = terms_encode(pmu->def, terms, &encoded, err)
			      ?: shown_type(machine, pmu, &attr->type, err);

	if (r < 0)
		return r;
	if (encoded.is_generic) {
		encoded.config.words[0] |= encoded.generic.config;
		if (count_core_pmus(machine) > 1)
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

static bool is_called(const struct machine *machine, const struct pmu *pmu, const char *typed,
		      bool exactly)
{
	AUTO_FREE char *alias = pmu_file_line(&machine->topology, pmu, "alias");

	if (exactly)
		return alias && streq(alias, typed);
	return pmu_name_matches(pmu->name, typed) || (alias && pmu_name_matches(alias, typed));
}

static const struct pmu *find_exactly(const struct machine *machine, const char *typed)
{
	const struct pmu *pmu = machine_find_pmu(machine, typed);

	for (size_t i = 0; !pmu && i < machine->pmus.n; i++)
		if (is_called(machine, &machine->pmus.at[i], typed, true))
			pmu = &machine->pmus.at[i];
	return pmu;
}

enum selection {
	BY_PMU_NAME,
	BY_EVENT_NAME
};

static bool has_event(const struct pmu *pmu, const char *name)
{
	struct generic_id id;

	return pmu_find_event(pmu->def, name) ||
	       (pmu->def->driver.takes_generic && generic_by_name(name, &id) &&
		type_is_generic(id.type));
}

/* 1 if some selected PMU took the terms, 0 if none was selected, else the first refusal. */
static int encode_on_each(const struct machine *machine, enum selection selection, const char *name,
			  const char *terms, struct encodings *out, struct error *err)
{
	const size_t before = out->n;
	int refusal = 0;

	VEC_EACH(pmu, &machine->pmus) {
		struct error later;

		if (selection == BY_PMU_NAME ? !is_called(machine, pmu, name, false)
					     : !has_event(pmu, name))
			continue;

		const int r = encode_on(machine, pmu, terms, out, refusal ? &later : err);

		refusal = refusal ?: r;
	}
	return out->n > before ? 1 : refusal;
}

/* Where the PMU with just this name refuses the terms, perf tries the name as a prefix. */
static int encode_on_exact(const struct machine *machine, const struct pmu *exact, const char *name,
			   const char *terms, struct encodings *out, struct error *err)
{
	const int r = encode_on(machine, exact, terms, out, err);
	struct error ignored;

	return r < 0 && encode_on_each(machine, BY_PMU_NAME, name, terms, out, &ignored) > 0 ? 0
											     : r;
}

/* Events that need no PMU's files: software ones, and generic or raw ones with no core PMU. */
static int encode_numbered(const struct machine *machine, struct generic_id id, const char *terms,
			   struct encodings *out, struct error *err)
{
	const struct pmu_def bare = { .section = "" };
	struct encoding encoding = { .pmu = machine_find_type(machine, id.type) };
	struct encoded_terms encoded;
	const int r = terms_encode(&bare, terms, &encoded, err);

	if (!encoding.pmu && id.type == PERF_TYPE_RAW)
		encoding.pmu = machine_first_core_pmu(machine);
	encoded.config.words[0] |= id.config;
	attr_set_config(&encoding.attr, &encoded.config);
	encoding.attr.perf.type = id.type;
	encoding.attr.perf.sample_period = encoded.period;
	encoding.attr.perf.freq = encoded.freq;
	if (r == 0)
		VEC_PUSH(out, encoding);
	return r;
}

static int refuse_name(const struct machine *machine, const char *name, bool has_terms,
		       struct error *err)
{
	struct suggestion suggestion = { .word = name };

	VEC_EACH(pmu, &machine->pmus)
		if (has_terms)
			suggestion_offer(&suggestion, pmu->name);
	VEC_EACH(def, &machine->defs)
		VEC_EACH(event, &(*def)->events)
			suggestion_offer(&suggestion, event->name);
	error_write(err, (struct where){ 0 },
		    has_terms ? "no PMU or event matches '%.80s'" : "no PMU has an event '%.80s'",
		    name);
	error_suggest(err, &suggestion);
	return -ENOENT;
}

/* "NAME" or, with @terms, "NAME/TERMS/". */
static int encode_named(const struct machine *machine, const char *name, const char *terms,
			struct encodings *out, struct error *err)
{
	const struct pmu *exact = terms ? find_exactly(machine, name) : NULL;
	AUTO_FREE char *both = xasprintf("%s%s%s", name, terms && *terms ? "," : "", terms ?: "");
	struct generic_id id = { PERF_TYPE_RAW, 0 };

	if (exact)
		return encode_on_exact(machine, exact, name, terms, out, err);

	int r = terms ? encode_on_each(machine, BY_PMU_NAME, name, terms, out, err) : 0;

	r = r ?: encode_on_each(machine, BY_EVENT_NAME, name, both, out, err);
	if (r)
		return MIN(r, 0);
	if ((*name == 'r' && parse_digits(name + 1, 16, &id.config)) || generic_by_name(name, &id))
		return encode_numbered(machine, id, terms ?: "", out, err);
	return refuse_name(machine, name, terms, err);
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

static int encode_event(const struct machine *machine, char *text, const char *group_modifiers,
			struct encodings *out, struct error *err)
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

	int r = encode_named(machine, text_trim(text), slash, out, err);

	for (size_t i = first; r == 0 && i < out->n; i++)
		r = modifiers_apply(modifiers ? text_trim(modifiers) : "", group_modifiers, i == 0,
				    &out->at[i].attr, err);
	return r;
}

static int encode_list(const struct machine *machine, char *text, const char *group_modifiers,
		       struct encodings *out, struct error *err);

static int encode_group(const struct machine *machine, char *text, struct encodings *out,
			struct error *err)
{
	AUTO_VEC struct encodings members = { 0 };
	char *end = strrchr(text, '}');

	if (!end || (end[1] && end[1] != ':'))
		return error_set(err, -EINVAL,
				 "a group is {EVENT,EVENT}, and then :MODIFIERS if any");
	*end++ = '\0';

	const int r = encode_list(machine, text + 1, end + (*end == ':'), &members, err);

	VEC_EACH(member, &members)
		VEC_PUSH(out, *member);
	return r;
}

/* @group_modifiers is NULL outside a group. */
static int encode_list(const struct machine *machine, char *text, const char *group_modifiers,
		       struct encodings *out, struct error *err)
{
	int r = 0;

	for (bool more = true; r == 0 && more;) {
		char *end = find_outside(text, ",");

		more = *end;
		*end = '\0';
		text = text_trim(text);
		r = *text == '{' && !group_modifiers
			    ? encode_group(machine, text, out, err)
			    : encode_event(machine, text, group_modifiers ?: "", out, err);
		text = end + 1;
	}
	return r;
}

int encode(const struct machine *machine, const char *text, struct encodings *out,
	   struct error *err)
{
	AUTO_FREE char *copy = xstrdup(text);
	const size_t before = out->n;
	const int r = encode_list(machine, copy, NULL, out, err);

	if (r == 0)
		return 0;
	out->n = before;
	return err->located ? r : error_set(err, r, "%.200s: %s", text, err->text);
}

bool encoding_member_is_extra(const struct attr_member *member)
{
	return !streq(member->name, "type") && !startswith(member->name, "config");
}

void encoding_print(const struct encoding *encoding, struct buf *out)
{
	const struct config config = attr_config(&encoding->attr);

	buf_printf(out, "%s type=%u", encoding->pmu ? encoding->pmu->name : "-",
		   encoding->attr.perf.type);
	for (int word = 0; word < CONFIG_WORDS; word++)
		buf_printf(out, " %s=0x%" PRIx64, config_names[word], config.words[word]);
	for (const struct attr_member *member = attr_members; member->name; member++)
		if (encoding_member_is_extra(member) && member->get(&encoding->attr))
			buf_printf(out, " %s=%" PRIu64, member->name, member->get(&encoding->attr));
}
