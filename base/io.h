/* Whole files in and out. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* It follows links. */
bool io_is_regular_file(const char *path);

/* Appends all that @fd gives. -EFBIG, after appending @limit bytes, if there are more. */
int io_read_fd(int fd, size_t limit, struct buf *out);
/* The same for a path, with a message that names it. */
int io_read_file(const char *path, size_t limit, struct buf *out, struct error *err);
/* The same for a path that a stranger chose: it reads nothing that could block. */
int io_read_plain_file(const char *path, size_t limit, struct buf *out, struct error *err);
/* Says whether the file holds one number, as many in /sys and /proc do. */
bool io_read_number(const char *path, uint64_t *ret);
int io_write_all(int fd, const void *data, size_t size);

/*
 * An output file that appears whole or not at all. A device or a pipe is written directly.
 * Write to @fd, then commit; leaving the scope without that discards it.
 */
struct output {
	int fd;
	char *path;
	char *temporary;
	bool is_unnamed; /* The file gets the name @temporary only at the commit. */
};

#define AUTO_OUTPUT AUTO(output_discard)
#define OUTPUT_NONE ((struct output){ .fd = -1 })

int output_open(struct output *output, const char *path, struct error *err);
int output_commit(struct output *output, struct error *err);
void output_discard(struct output *output);

/* Opens, writes and commits an output. */
int io_replace_file(const char *path, const void *data, size_t size, struct error *err);

/* Appends the names in a directory, but for "." and "..", in natural order. */
int io_list_directory(const char *path, struct arena *arena, struct strings *names);
/* Removes @path and all below it, following no link and crossing no mount. */
int io_remove_tree(const char *path);
