/* Files that a text shows, each by the path that it was shown with. */
#pragma once

#include "capture/dump.h"

struct find {
	const char *path; /* From the root, with no slash at its start. */
	enum tree_node_kind kind;
	const char *data;
	size_t size;
	bool is_exact;        /* Else @data is text that lacks its final newline. */
	bool shows_directory; /* Its directory was shown whole. */
};

struct finds {
	struct arena arena;
	VEC(struct find) all;
};

#define AUTO_FINDS AUTO(finds_free)

void finds_free(struct finds *finds);
/*
 * The path from the root of @path, which is relative to @directory. @directory is such a path, or
 * NULL if it is not known. NULL if the result is not in /sys or /proc, or can't be told.
 */
const char *finds_locate(struct finds *finds, const char *directory, const char *path);
/* Adds what a line of "ls -l" shows, and says whether it was one. */
bool finds_add_listing(struct finds *finds, const char *directory, const char *line, bool is_whole);
/* Gives the number that the dump had a use for. */
int finds_store(const struct finds *finds, struct dump *dump);

#define SCRIPT_FIRST_LINE "pmufs dump 1"
/* head(1) is given /dev/null first, since it names no file that comes alone. */
#define SCRIPT_FILLER "==> /dev/null <==\n"
#define SCRIPT_LAST_LINE "==> end of pmufs dump <=="

/* Reads the untouched output of capture_script, without its fillers. */
void finds_add_script(struct finds *finds, const char *data, size_t size);
