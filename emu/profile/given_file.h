/* The files that a profile gives outright. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "emu/profile/document.h"

enum file_kind {
	FILE_BYTES,
	FILE_EACH, /* @data has placeholders, and lacks its newline. */
	FILE_LIST, /* @words are the instances' lines. */
	FILE_LINK,
	FILE_DIRECTORY,
	FILE_ERROR,
	FILE_REMOVED, /* Kept, to take away what pmufs would make. */
};

struct file {
	const char *path; /* Within its section's directory; it has no ".", ".." or final slash. */
	const char *data; /* A NUL follows. A link's target. */
	const struct strings *words;
	struct where where;
	uint32_t size;
	enum file_kind kind;
	int error;
	int mode; /* -1 unless the profile gives one. */
};

/* Sorted by path, so a directory comes before what it holds. */
DEFINE_VEC(files, struct file);

/* Merges the file entries of all layers. */
int files_build(const struct entries *entries, struct arena *arena, struct files *ret,
		struct error *err);
void files_sort(struct files *files);

/* NULL if there is no such file, or it is removed. */
const struct file *files_find(const struct files *files, const char *path);
/* The same, but it finds a FILE_REMOVED too. */
const struct file *files_find_any(const struct files *files, const char *path);

/* Its name, if it lies directly in @directory, such as "events/"; else NULL. */
const char *file_name_in(const struct file *file, const char *directory);

/* Refuses a path that is absolute, too long or deep, or has an empty, "." or ".." part. */
int path_check(const char *path, struct error *err);
/* Whether a link to @target stays in the tree, from a directory that is @depth below its top. */
bool link_stays_inside(const char *target, size_t depth);

/* Appends the value of the placeholder @name, and says whether there is one. */
typedef bool (*placeholder_fn)(const void *context, const char *name, struct buf *out);

struct placeholders {
	placeholder_fn fill;
	const void *context;
	size_t turn;   /* Which word of a !list. */
	size_t *total; /* If set, counts those that are filled in, up to MAX_PLACEHOLDERS. */
};

int placeholders_expand(const struct placeholders *placeholders, const char *text, struct buf *out,
			struct error *err);
/* Appends a value that expands to just @text. */
void placeholders_escape(const char *text, struct buf *out);

/* Whether it is a FILE_BYTES, FILE_EACH or FILE_LIST. */
bool file_has_content(const struct file *file);
/* Appends the content of such a file. */
int file_content(const struct file *file, const struct placeholders *placeholders, struct buf *out,
		 struct error *err);
/* The text of a FILE_BYTES without the spaces at its ends, on the heap; else NULL. */
char *file_line(const struct file *file);
