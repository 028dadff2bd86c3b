/* A machine as a list of statements, each in a form that does not depend on how it was written. */
#pragma once

#include "emu/profile/given_file.h"
#include "emu/profile/key.h"

enum property_kind {
	PROPERTY_SETTING,
	PROPERTY_TOPOLOGY,
	PROPERTY_PMU,
	PROPERTY_FIELD,
	PROPERTY_EVENT,
	PROPERTY_FILE,
	PROPERTY_RULE,
	PROPERTY_KINDS
};

extern const char *const property_kind_names[PROPERTY_KINDS];

struct property {
	enum property_kind kind;
	const char *name;
	const char *value;   /* For people. */
	const char *meaning; /* Equal just if the values mean the same. */
	const char *id;      /* Tells apart those of one name; mostly "". */
	bool is_derived;     /* It adds nothing to the others, except where its meaning changed. */
};

/* Set @arena, which receives the array and its strings; these may also point into the machine. */
struct properties {
	struct property *at;
	size_t n;
	size_t room;
	struct arena *arena;
};

/* The values that @object has for a group of keys. */
void properties_of_keys(const struct key *keys, const void *object, enum property_kind kind,
			struct properties *out);

/* Adds one whose value is its meaning. The result is valid until the next is added. */
PRINTF_LIKE(4, 5)
struct property *property_add(struct properties *properties, enum property_kind kind,
			      const char *name, const char *format, ...);
/* A file's text without the spaces at its ends, or the words that make one of another kind. */
const char *property_file_text(const struct file *file, const struct placeholders *placeholders,
			       struct arena *arena);
