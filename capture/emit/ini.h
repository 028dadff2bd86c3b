/* Writes names and values so that a profile's reader gets the same bytes back. */
#pragma once

#include "capture/dump.h"
#include "emu/machine/keys.h"

enum {
	USUAL_MODE = -1
};

/* Whether @text needs no quotes as a key, a name or a word of a !list. */
bool ini_is_word(const char *text);
void ini_put_name(struct buf *out, const char *name);
/* Appends @text for a value with placeholders. */
void ini_put_literal(struct buf *out, const char *text, size_t size);
/* The value of a file that holds these bytes. */
void ini_put_bytes(struct buf *out, const char *data, size_t size);
/* The start of a file's line: "KEY =". @prefix is "./" or "". */
void ini_put_key(struct buf *out, const char *prefix, const char *path);
/* A whole line, for a file, a link or an empty directory. @mode may be USUAL_MODE. */
void ini_put_node(struct buf *out, const char *prefix, const char *path,
		  const struct tree_node *node, int mode);

/* A whole line, with a list of CPUs as its value. */
void ini_put_cpus(struct buf *out, const char *key, const struct cpuset *cpus);

/* The lines that make @own the same as @base, for one group of the table of keys. */
void ini_put_differing_keys(struct buf *out, const struct key *keys, const void *base,
			    const void *own);

/* The one word that the file holds before its newline, in @arena; else NULL. */
const char *ini_word_of(const struct tree_node *file, struct arena *arena);
