#include "emu/profile/schema.h"

#include <ctype.h>

#include "base/text.h"
#include "emu/profile/header.h"
#include "emu/profile/value.h"

static bool is_prefix(const struct key *key)
{
	return endswith(key->name, ".");
}

static bool key_fits(const struct key *key, const char *name)
{
	const char *rest = startswith_nocase(name, key->name);

	if (!rest)
		return false;
	if (is_prefix(key))
		return *rest != '\0';
	return *rest == '\0';
}

const struct key *schema_find_key(const struct schema *schema, enum section_kind kind,
				  const char *name)
{
	const struct key *const *groups = schema->sections[kind].groups;
	const int initial = tolower((unsigned char)name[0]);

	for (size_t i = 0; i < MAX_KEY_GROUPS && groups[i]; i++)
		for (const struct key *key = groups[i]; key->name; key++)
			if (key->name[0] == initial && key_fits(key, name))
				return key;
	return NULL;
}

/* Says whether it had a suggestion. Of "cuont.cycles", only the prefix is compared. */
static bool suggest_key(const struct section_schema *schema, const char *name, struct error *err)
{
	const char *dot = strchr(name, '.');
	AUTO_FREE char *prefix = xstrndup(name, dot ? (size_t)(dot - name) + 1 : 0);
	struct suggestion for_name = { .word = name };
	struct suggestion for_prefix = { .word = prefix };

	for (size_t i = 0; i < MAX_KEY_GROUPS && schema->groups[i]; i++) {
		for (const struct key *key = schema->groups[i]; key->name; key++) {
			if (dot && is_prefix(key))
				suggestion_offer(&for_prefix, key->name);
			else
				suggestion_offer(&for_name, key->name);
		}
	}
	return error_suggest(err, &for_name) || error_suggest(err, &for_prefix);
}

static int refuse_key(const struct schema *schema, enum section_kind kind,
		      const struct entry *entry, struct error *err)
{
	error_write(err, entry->where, "unknown key '%.80s'", entry->key);
	if (suggest_key(&schema->sections[kind], entry->key, err))
		return -EINVAL;
	for (enum section_kind other = 0; other < SECTION_KINDS; other++) {
		const bool is_its_file =
			strchr(entry->key, '/') && schema->sections[other].has_files;

		if (is_its_file || schema_find_key(schema, other, entry->key)) {
			error_append(err, "; it belongs in [%s]", header_form(other));
			return -EINVAL;
		}
	}
	if (schema->sections[kind].has_files)
		error_append(err, "; a file of that name is './%.80s'", entry->key);
	return -EINVAL;
}

/* Puts the directory's keyword in lower case, and catches a slip such as "event/cycles". */
static int check_pmu_directory(char *path, struct where where, struct error *err)
{
	static const char *const directories[] = { "format", "events", "caps" };
	const size_t length = strcspn(path, "/");

	/* Nearly every key is spelled right, and the search for a slip is slow. */
	for (size_t i = 0; i < ARRAY_SIZE(directories); i++)
		if (startswith(path, directories[i]) == path + length)
			return 0;

	AUTO_FREE char *directory = xstrndup(path, length);
	struct suggestion suggestion = { .word = directory };

	for (size_t i = 0; i < ARRAY_SIZE(directories); i++)
		suggestion_offer(&suggestion, directories[i]);
	if (!suggestion.best)
		return 0;
	if (suggestion.distance)
		return error_at(
			err, where, -EINVAL,
			"unknown key '%.80s'; did you mean '%s%.80s'? For another directory, write './%.80s'",
			path, suggestion.best, path + length, path);
	memcpy(path, suggestion.best, length);
	return 0;
}

/* @path is the entry's key, which this may change. */
static int add_file(struct section *section, char *path, struct entry entry, struct error *err)
{
	if (startswith(path, "./")) {
		entry.key = path + strlen("./");
	} else if (section->kind == SECTION_PMU || section->kind == SECTION_TEMPLATE) {
		const int r = check_pmu_directory(path, entry.where, err);

		if (r < 0)
			return r;
	}
	VEC_PUSH(&section->files, entry);
	return 0;
}

int section_add(const struct document *document, struct section *section, const char *key,
		const char *value, struct where where, struct error *err)
{
	const struct schema *schema = document->schema;
	char *name = arena_strdup(document->arena, key);
	struct entry entry = { .key = name,
			       .value = arena_strdup(document->arena, value),
			       .where = where };

	if (strchr(name, '/') && schema->sections[section->kind].has_files)
		return add_file(section, name, entry, err);
	entry.row = schema_find_key(schema, section->kind, name);
	if (!entry.row)
		return refuse_key(schema, section->kind, &entry, err);
	if (entry.row->is_for_all_kernels && section_is_conditional(section))
		return entry_error(
			err, &entry,
			"it can't depend on the kernel's version; move it to a plain [%s]",
			header_form(section->kind));

	/* The keyword may be typed in any letter case; what follows a prefix keeps its own. */
	memcpy(name, entry.row->name, strlen(entry.row->name));
	if (!streq(name, "remove"))
		VEC_PUSH(&section->keys, entry);
	else if (*value)
		return value_bool(&entry, &section->removed, err);
	return 0;
}
