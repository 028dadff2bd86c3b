/* From what a machine shows, or what its owner sent, to a profile. */
#pragma once

#include "emu/machine/machine.h"

enum {
	MAX_DUMP_ENTRIES = 2000000,
	MAX_DUMP_DIRECTORY_ENTRIES = 200000,
	MAX_DUMP_UNPACKED_MIB = 2048,
	MAX_DUMP_TEXT = 256 << 20,
};

/* All that the sources have told of one machine. Where two disagree, the later one wins. */
struct dump;

#define AUTO_DUMP AUTO(dump_release)

struct dump *dump_new(void);
void dump_release(struct dump **dump);
/* What was guessed, filled in or skipped so far. They never name a source. */
const struct strings *dump_notes(const struct dump *dump);
/* Which lines of the texts were read as what, and which were not. The profile leaves these out. */
const struct strings *dump_line_notes(const struct dump *dump);

/*
 * Adds directories, archives and texts; "-" is standard input, and no source is this machine.
 * @roots chooses among the trees of a source that holds several.
 */
int capture_read(struct dump *dump, const struct strings *sources, const struct strings *roots,
		 struct error *err);

/* Adds a text, which may be any bytes. @name is for messages. */
int capture_read_text(struct dump *dump, const char *name, const char *data, size_t size,
		      struct error *err);

/* Appends a few lines of POSIX shell, whose output capture reads byte for byte. */
void capture_print_script(struct buf *out);

/*
 * Appends the profile, which is known to load. @bundled is as in a profile_request. @base, which
 * may be NULL, fills what the dump lacks. Call it once for a dump.
 */
int capture_write(struct dump *dump, const struct machine *base, const char *bundled,
		  struct buf *out, struct error *err);
