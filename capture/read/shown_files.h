/* Files that a text shows, each by the path that it was shown with. */
#pragma once

#include "capture/dump.h"

struct shown_file {
	const char *path; /* From the root, with no slash at its start. */
	enum tree_node_kind kind;
	const char *data;
	size_t size;
	bool is_exact;        /* Else @data is text that lacks its final newline. */
	bool shows_directory; /* Its directory was shown whole. */
};

struct shown_files {
	struct arena arena;
	VEC(struct shown_file) all;
};

#define AUTO_SHOWN_FILES AUTO(shown_files_free)

void shown_files_free(struct shown_files *shown);
/*
 * The path from the root of @path, which is relative to @directory. @directory is such a path, or
 * NULL if it is not known. NULL if the result is not in /sys or /proc, or can't be told.
 */
const char *shown_files_locate(struct shown_files *shown, const char *directory, const char *path);
/* Adds what a line of "ls -l" shows, and says whether it was one. */
bool shown_files_add_listing(struct shown_files *shown, const char *directory, const char *line,
			     bool is_whole);
/* Gives the number that the dump had a use for. */
int shown_files_store(const struct shown_files *shown, struct dump *dump);
