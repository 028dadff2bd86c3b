/* Files that a text shows, each by the path that it was shown with. */
#pragma once

#include "capture/dump.h"

struct shown_file {
	const char *path; /* From the root, with no slash at its start. */
	enum tree_node_kind kind;
	const char *data; /* NULL where only the name is shown. */
	size_t size;
	bool is_exact;        /* Else @data is text that lacks its final newline. */
	bool shows_directory; /* Its directory was shown whole. */
	bool is_sorted;       /* It came in the order in which a shell expands a glob. */
	bool may_be_prose;    /* So it replaces no value that is known. */
	uint32_t line;        /* In the text. */
	bool is_stored;       /* The dump had a use for it. */
};

struct shown_files {
	struct arena arena;
	VEC(struct shown_file) all;
};

void shown_files_free(struct shown_files *shown);
/*
 * The path from the root of @path, which is relative to @directory. @directory is such a path, or
 * NULL if it is not known. NULL if the result is not in /sys or /proc, or can't be told.
 */
const char *shown_files_locate(struct shown_files *shown, const char *directory, const char *path);
/* Adds a file that a listing names, and guesses its kind from the name. */
void shown_files_add_name(struct shown_files *shown, struct shown_file file);
/*
 * Adds what a line of "ls -l" shows, and says whether it was one. Of @like, only the members that
 * the line does not give are used.
 */
bool shown_files_add_long(struct shown_files *shown, const char *directory, const char *text,
			  struct shown_file like);
/* The first part of @path, after its first, that only a PMU has, such as "format"; or NULL. */
const char *path_find_pmu_part(const char *path);
