/* Which keys each kind of section has, and what to say of one that it lacks. */
#pragma once

#include "emu/profile/key.h"

enum {
	MAX_KEY_GROUPS = 8
};

struct section_schema {
	const struct key *groups[MAX_KEY_GROUPS]; /* The unused ones are NULL. */
	bool has_files;                           /* A key with a slash is a file. */
};

struct schema {
	struct section_schema sections[SECTION_KINDS];
};

/* The row of @name, in any letter case, or NULL. */
const struct key *schema_find_key(const struct schema *schema, enum section_kind kind,
				  const char *name);

/*
 * Adds a line to one of @document's sections, or refuses a key that such a section does not have.
 * The strings are copied.
 */
int section_add(const struct document *document, struct section *section, const char *key,
		const char *value, struct where where, struct error *err);
