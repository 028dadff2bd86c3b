/*
 * The rows of the table of keys, and all that a row drives: reading a key into the model, and
 * writing it back for "show", "diff" and "capture --base". The table is in emu/machine/keys.c.
 */
#pragma once

#include "emu/profile/document.h"

/* A row. A group of rows is an array that ends in one with no name. */
struct key {
	const char
		*name; /* One that ends in a dot is a prefix, which a name of the user's follows. */

	/* NULL where the key only has a meaning together with others, and is read by its name. */
	const struct key_type *type;

	/* For the type. */
	size_t offset;            /* Of the member that holds the value. */
	int low, high;            /* The limits of a number. */
	const char *const *words; /* The words that the key takes, and then NULL. */
	int variant;              /* Tells apart the keys that share a type. */

	bool is_label; /* It is prose: it has no comments, and an overlay's does not count. */
	bool is_own;   /* A PMU does not hand it on to those that are like it. */
	bool is_for_all_kernels; /* It is read before the kernel's version is known. */
	bool sets_defaults;      /* Its value decides the defaults of the rows after it. */
};

struct key_reader {
	const struct section *section; /* May be NULL. */
	void *object;                  /* What the group of rows describes. */
	uint32_t own_layer;            /* The entries of lower layers are inherited. */
	struct arena *arena;
	struct error *err;
};

/* A line that a profile could hold. */
struct key_value {
	const char *key;
	const char *text; /* As a profile spells it. */

	/* For "show" and "diff". These start as @key, @text and @text. */
	const char *label;
	const char *shown;
	const char *meaning; /* Equal just if the two values mean the same. */

	bool is_ordered; /* It is one of a list in which the first match wins. */
};

/* Set @arena, which receives the array and its strings. Strings may point into the object too. */
struct key_values {
	struct key_value *at;
	size_t n;
	size_t room;
	struct arena *arena;
};

/* A key's handler. It has one of the two ways to read. */
struct key_type {
	/* Is called with the entry that wins, if there is one. */
	int (*read)(const struct key *key, const struct entry *entry,
		    const struct key_reader *reader);
	/* Is always called, and finds the key's entries in reader->section. */
	int (*read_all)(const struct key *key, const struct key_reader *reader);
	/* Adds the values that @object has. */
	void (*write)(const struct key *key, const void *object, struct key_values *out);
	/* Optional: as keys_override(), where replacing what write() gives would not do. */
	void (*override)(const struct key *key, const void *wanted, const void *given,
			 struct key_values *out);
	bool is_for_opens; /* Its keys only say how events open and count, not how they encode. */
};

/* An int from @low to @high. */
extern const struct key_type key_type_int;
/* A bool, written as "yes" or "no". */
extern const struct key_type key_type_bool;
/* A bool, written as 1 or 0, as a sysctl is. */
extern const struct key_type key_type_switch;
/* An enum that counts through @words. */
extern const struct key_type key_type_choice;
/* A string. It is not written while it is NULL or empty. */
extern const struct key_type key_type_text;
/* A uint64_t of bytes, with K, M, G or T. */
extern const struct key_type key_type_size;

/* Reads a group's keys, in the order of its rows. The object must hold its defaults. */
int keys_read(const struct key *keys, const struct key_reader *reader);
/* Adds the values that @object has for one key. */
void key_write(const struct key *key, const void *object, struct key_values *out);
/* Adds the lines that, laid over those of the object @given, make it the same as @wanted. */
void keys_override(const struct key *keys, const void *wanted, const void *given,
		   struct key_values *out);

/* For handlers: the member at key->offset. */
void *key_member(const struct key *key, const struct key_reader *reader);
const void *key_member_of(const struct key *key, const void *object);
/* For handlers. The result is valid until the next value is added. */
PRINTF_LIKE(3, 4)
struct key_value *key_value_add(struct key_values *out, const char *key, const char *format, ...);
