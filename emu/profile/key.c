#include "emu/profile/key.h"

#include "base/text.h"
#include "emu/profile/value.h"

void *key_member(const struct key *key, const struct key_reader *reader)
{
	return (char *)reader->object + key->offset;
}

const void *key_member_of(const struct key *key, const void *object)
{
	return (const char *)object + key->offset;
}

struct key_value *key_value_add(struct key_values *out, const char *key, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *formatted = xvasprintf(format, args);
	va_end(args);

	const char *text = arena_strdup(out->arena, formatted);
	const struct key_value value = {
		.key = key, .text = text, .label = key, .shown = text, .meaning = text
	};

	return ARENA_PUSH(out->arena, out, value);
}

static int read_key(const struct key *key, const struct key_reader *reader)
{
	if (key->type->read_all)
		return key->type->read_all(key, reader);

	const struct entry *entry = section_get(reader->section, key->name);

	if (!entry)
		return 0;
	return key->type->read(key, entry, reader);
}

int keys_read(const struct key *keys, const struct key_reader *reader)
{
	for (const struct key *key = keys; key->name; key++) {
		if (!key->type)
			continue;

		const int r = read_key(key, reader);

		if (r < 0)
			return r;
	}
	return 0;
}

void key_write(const struct key *key, const void *object, struct key_values *out)
{
	if (key->type)
		key->type->write(key, object, out);
}

static bool are_spelt_alike(const struct key_values *a, const struct key_values *b)
{
	if (a->n != b->n)
		return false;
	for (size_t i = 0; i < a->n; i++)
		if (!streq(a->at[i].text, b->at[i].text))
			return false;
	return true;
}

/* Says whether the key differs. With @defaults_changed, even an equal value has to be said. */
static bool override_key(const struct key *key, const void *wanted, const void *given,
			 bool defaults_changed, struct key_values *out)
{
	struct key_values new = { .arena = out->arena };
	struct key_values old = { .arena = out->arena };

	key->type->write(key, wanted, &new);
	key->type->write(key, given, &old);

	const bool differs = !are_spelt_alike(&new, &old);
	const bool is_list = old.n && old.at[0].is_ordered;

	if (!differs && (is_list || !defaults_changed))
		return false;

	/* The first match wins, so a list that differs is cleared and then given whole. */
	if (is_list)
		key_value_add(out, key->name, "%s", "");
	VEC_EACH(value, &new)
		ARENA_PUSH(out->arena, out, *value);
	return differs;
}

void keys_override(const struct key *keys, const void *wanted, const void *given,
		   struct key_values *out)
{
	bool defaults_changed = false;

	for (const struct key *key = keys; key->name; key++) {
		if (!key->type)
			continue;
		if (key->type->override)
			key->type->override(key, wanted, given, out);
		else if (override_key(key, wanted, given, defaults_changed, out))
			defaults_changed |= key->sets_defaults;
	}
}

static int read_int(const struct key *key, const struct entry *entry,
		    const struct key_reader *reader)
{
	return value_int(entry, key->low, key->high, key_member(key, reader), reader->err);
}

static void write_int(const struct key *key, const void *object, struct key_values *out)
{
	const int *number = key_member_of(key, object);

	key_value_add(out, key->name, "%d", *number);
}

const struct key_type key_type_int = { .read = read_int, .write = write_int };

static int read_bool(const struct key *key, const struct entry *entry,
		     const struct key_reader *reader)
{
	return value_bool(entry, key_member(key, reader), reader->err);
}

static void write_bool(const struct key *key, const void *object, struct key_values *out)
{
	const bool *is_set = key_member_of(key, object);

	key_value_add(out, key->name, "%s", *is_set ? "yes" : "no");
}

const struct key_type key_type_bool = { .read = read_bool, .write = write_bool };

static void write_switch(const struct key *key, const void *object, struct key_values *out)
{
	const bool *is_set = key_member_of(key, object);

	key_value_add(out, key->name, "%s", *is_set ? "1" : "0");
}

const struct key_type key_type_switch = { .read = read_bool, .write = write_switch };

static int read_choice(const struct key *key, const struct entry *entry,
		       const struct key_reader *reader)
{
	return value_choice(entry, key->words, key_member(key, reader), reader->err);
}

static void write_choice(const struct key *key, const void *object, struct key_values *out)
{
	const int *choice = key_member_of(key, object);

	key_value_add(out, key->name, "%s", key->words[*choice]);
}

const struct key_type key_type_choice = { .read = read_choice, .write = write_choice };

static int read_text(const struct key *key, const struct entry *entry,
		     const struct key_reader *reader)
{
	const char **text = key_member(key, reader);

	*text = entry->value;
	return 0;
}

static void write_text(const struct key *key, const void *object, struct key_values *out)
{
	const char *const *text = key_member_of(key, object);

	if (*text && **text)
		key_value_add(out, key->name, "%s", *text);
}

const struct key_type key_type_text = { .read = read_text, .write = write_text };

static int read_size(const struct key *key, const struct entry *entry,
		     const struct key_reader *reader)
{
	return value_size(entry, key_member(key, reader), reader->err);
}

static void write_size(const struct key *key, const void *object, struct key_values *out)
{
	const uint64_t *bytes = key_member_of(key, object);
	AUTO_BUF struct buf text = { 0 };

	size_print(*bytes, &text);
	key_value_add(out, key->name, "%s", buf_text(&text));
}

const struct key_type key_type_size = { .read = read_size, .write = write_size };
