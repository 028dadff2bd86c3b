#include "emu/profile/document.h"

#include "base/text.h"
#include "emu/profile/value.h"

/* A key that ends in a dot is a prefix, which a name of the user's follows. */
static const char *const machine_keys[] = { "version",   "description",    "source",
					    "include",   "sockets",        "nodes",
					    "cores",     "threads",        "numbering",
					    "offline",   "possible",       "cpuid",
					    "libpfm",    "paranoid",       "nmi_watchdog",
					    "attr_size", "layout",         "shuffle",
					    "events",    "publish_events", NULL };
static const char *const pmu_keys[] = { "like",
					"remove",
					"per",
					"instances",
					"numbers",
					"name",
					"path",
					"type",
					"scope",
					"cpumask",
					"cpus",
					"host",
					"count.",
					"context",
					"other_cpu",
					"sampling",
					"exclude",
					"unlisted",
					"generic",
					"extended_type",
					"max_precise",
					"counters",
					"fixed",
					"taken",
					"place",
					"group_check",
					"exclusive",
					"reject",
					"needs",
					"forward",
					"fault.open",
					"fault.zero",
					"fault.no_samples",
					"match",
					"vendor.unit",
					"vendor.field.",
					"vendor.msr.",
					"vendor.generic.",
					NULL };
static const char *const topology_keys[] = { "core",       "cluster",   "die",       "socket",
					     "node",       "book",      "drawer",    "core_id",
					     "cluster_id", "die_id",    "socket_id", "node_id",
					     "book_id",    "drawer_id", "caches",    NULL };
static const char *const cache_keys[] = { "level",  "type", "size", "line",   "ways",
					  "shared", "cpus", "id",   "remove", NULL };
static const char *const node_keys[] = { "memory", "distances", "remove", NULL };
static const char *const cpus_keys[] = { "info.", NULL };
static const char *const cpuinfo_keys[] = { "line", "each", NULL };
static const char *const no_keys[] = { NULL };

static const struct kind {
	const char *word;
	const char *argument; /* What follows the word in a header, if anything does. */
	const char *const *keys;
	bool has_files;
} kinds[SECTION_KINDS] = {
	[SECTION_MACHINE] = { "machine", NULL, machine_keys, false },
	[SECTION_PMU] = { "pmu", "NAME", pmu_keys, true },
	[SECTION_TEMPLATE] = { "template", "NAME", pmu_keys, true },
	[SECTION_TOPOLOGY] = { "topology", NULL, topology_keys, false },
	[SECTION_CACHE] = { "cache", "NAME", cache_keys, true },
	[SECTION_NODE] = { "node", "LIST", node_keys, true },
	[SECTION_CPUS] = { "cpus", "LIST", cpus_keys, true },
	[SECTION_CPUINFO] = { "cpuinfo", NULL, cpuinfo_keys, false },
	[SECTION_SYS] = { "sys", NULL, no_keys, true },
};

static void clear_section(struct section *section)
{
	free(section->keys.at);
	free(section->files.at);
	section->keys = section->files = (struct entries){ 0 };
}

void document_free(struct document *document)
{
	VEC_EACH(section, &document->sections) {
		clear_section(*section);
		free(*section);
	}
	free(document->sections.at);
	map_free(&document->by_header);
	*document = (struct document){ 0 };
}

static struct section *look_up(const struct document *document, enum section_kind kind,
			       const char *name)
{
	AUTO_FREE char *header = xasprintf("%s %s", kinds[kind].word, name);

	return map_get(&document->by_header, header);
}

struct section *document_find(const struct document *document, enum section_kind kind,
			      const char *name)
{
	struct section *section = look_up(document, kind, name);

	return section && !section->removed ? section : NULL;
}

struct section *document_open(struct document *document, enum section_kind kind, const char *name,
			      struct where where)
{
	struct section *section = look_up(document, kind, name);

	if (section)
		return section;
	section = xcalloc(1, sizeof(*section));
	*section = (struct section){ .kind = kind, .name = name, .where = where };
	VEC_PUSH(&document->sections, section);
	map_put(&document->by_header,
		arena_printf(document->arena, "%s %s", kinds[kind].word, name), section);
	return section;
}

static void append_entries(struct entries *to, const struct entries *from, uint32_t layer)
{
	VEC_EACH(entry, from)
		VEC_PUSH(to, *entry)->layer = layer;
}

void document_merge(struct document *document, const struct document *layer)
{
	document->layers++;
	VEC_EACH(each, &layer->sections) {
		const struct section *from = *each;
		struct section *to = document_open(document, from->kind, from->name, from->where);

		to->removed = from->removed;
		if (to->removed || to->kind == SECTION_CPUINFO)
			clear_section(to);
		if (to->removed)
			continue;
		append_entries(&to->keys, &from->keys, document->layers);
		append_entries(&to->files, &from->files, document->layers);
	}
}

static int parse_section_name(const char *text, struct arena *arena, const char **ret,
			      struct error *err)
{
	if (*text == '"')
		return value_unquote_name(text, arena, ret, err);
	*ret = strcaseeq(text, EVERY_CORE_PMU) ? EVERY_CORE_PMU : arena_strdup(arena, text);
	return 0;
}

int header_parse(const char *header, struct arena *arena, enum section_kind *kind,
		 const char **name, struct error *err)
{
	AUTO_FREE char *copy = xstrdup(header);
	char *rest = copy;
	struct suggestion suggestion = { .word = text_next(&rest, SPACES) ?: "" };
	const char *argument = rest ? text_trim(rest) : "";

	for (*kind = 0; *kind < SECTION_KINDS; ++*kind) {
		const struct kind *known = &kinds[*kind];

		suggestion_offer(&suggestion, known->word);
		if (!strcaseeq(suggestion.word, known->word))
			continue;
		if (known->argument && !*argument)
			return error_set(err, -EINVAL, "[%s] lacks its %s; write [%s %s]",
					 known->word, known->argument, known->word,
					 known->argument);
		if (!known->argument && *argument)
			return error_set(err, -EINVAL, "[%s] takes no name", known->word);
		return parse_section_name(argument, arena, name, err);
	}
	error_write(err, (struct where){ 0 }, "unknown section '%.80s'", suggestion.word);
	error_suggest(err, &suggestion);
	if (!*argument && (!suggestion.best || strlen(suggestion.best) < 5))
		error_append(err, "%s PMU's section is [pmu %.80s]", suggestion.best ? " A" : "; a",
			     suggestion.word);
	return -EINVAL;
}

/* Puts the directory's keyword in lower case, and catches a slip such as "event/cycles". */
static int check_pmu_directory(char *key, struct error *err)
{
	static const char *const directories[] = { "format", "events", "caps" };
	const size_t length = strcspn(key, "/");
	AUTO_FREE char *directory = xstrndup(key, length);
	struct suggestion suggestion = { .word = directory };

	for (size_t i = 0; i < ARRAY_SIZE(directories); i++)
		suggestion_offer(&suggestion, directories[i]);
	if (!suggestion.best)
		return 0;
	if (suggestion.distance)
		return error_set(
			err, -EINVAL,
			"unknown key '%.80s'; did you mean '%s%.80s'? For another folder, write './%.80s'",
			key, suggestion.best, key + length, key);
	memcpy(key, suggestion.best, length);
	return 0;
}

static int add_file(struct section *section, char *key, struct entry entry, struct error *err)
{
	const char *own = startswith(key, "./");

	if (!own && kinds[section->kind].keys == pmu_keys && check_pmu_directory(key, err) < 0)
		return error_at(err, entry.where, -EINVAL, "%s", err->text);
	entry.key = own ?: key;
	entry.is_file = true;
	VEC_PUSH(&section->files, entry);
	return 0;
}

static bool key_fits(const char *key, const char *known)
{
	const char *rest = startswith_nocase(key, known);

	return rest && endswith(known, ".") == (*rest != '\0');
}

static int refuse_key(const struct section *section, const struct entry *entry, struct error *err)
{
	const char *dot = strchr(entry->key, '.');
	AUTO_FREE char *prefix = xstrndup(entry->key, dot ? (size_t)(dot - entry->key) + 1 : 0);
	struct suggestion whole = { .word = entry->key };
	struct suggestion start = { .word = prefix };

	error_write(err, entry->where, "unknown key '%.80s'", entry->key);
	for (const char *const *known = kinds[section->kind].keys; *known; known++)
		suggestion_offer(endswith(*known, ".") && dot ? &start : &whole, *known);
	if (error_suggest(err, &whole) || error_suggest(err, &start))
		return -EINVAL;
	for (const struct kind *kind = kinds; kind < kinds + SECTION_KINDS; kind++)
		for (const char *const *known = kind->keys; *known; known++)
			if (key_fits(entry->key, *known) ||
			    (strchr(entry->key, '/') && kind->has_files)) {
				error_append(err, "; it belongs in [%s%s%s]", kind->word,
					     kind->argument ? " " : "", kind->argument ?: "");
				return -EINVAL;
			}
	if (kinds[section->kind].has_files)
		error_append(err, "; a file of that name is './%.80s'", entry->key);
	return -EINVAL;
}

int section_add(struct section *section, struct arena *arena, const char *key, const char *value,
		struct where where, struct error *err)
{
	char *own_key = arena_strdup(arena, key);
	const struct entry entry = { .key = own_key,
				     .value = arena_strdup(arena, value),
				     .where = where };

	if (strchr(key, '/') && kinds[section->kind].has_files)
		return add_file(section, own_key, entry, err);
	for (const char *const *known = kinds[section->kind].keys; *known; known++) {
		if (!key_fits(key, *known))
			continue;
		memcpy(own_key, *known, strlen(*known));
		if (streq(own_key, "remove"))
			return value_bool(*value ? &entry : NULL, &section->removed, err);
		VEC_PUSH(&section->keys, entry);
		return 0;
	}
	return refuse_key(section, &entry, err);
}

const struct entry *section_get(const struct section *section, const char *key)
{
	for (size_t i = section ? section->keys.n : 0; i--;)
		if (streq(section->keys.at[i].key, key))
			return *section->keys.at[i].value ? &section->keys.at[i] : NULL;
	return NULL;
}

struct entries section_get_all(const struct section *section, const char *key)
{
	struct entries all = { 0 };

	for (size_t end = section ? section->keys.n : 0; end;) {
		const struct entry *keys = section->keys.at;
		size_t start = end;
		bool cleared = false;

		while (start && !cleared && keys[start - 1].layer == keys[end - 1].layer) {
			start--;
			cleared = streq(keys[start].key, key) && !*keys[start].value;
		}
		for (size_t i = start + cleared; i < end; i++)
			if (streq(keys[i].key, key))
				VEC_PUSH(&all, keys[i]);
		end = cleared ? 0 : start;
	}
	return all;
}
