/* The files outside the PMUs' own directories that a profile keeps of a machine. */
#pragma once

#include <stdbool.h>

struct kept_files {
	const char *directory; /* A shell pattern, from the root. */
	const char *names;     /* Shell patterns for paths in it, with spaces between. */
};

/* Ends in one with no directory. */
extern const struct kept_files kept_files[];
/* The names that are kept of the device that holds a PMU. */
extern const char kept_device_files[];

/* Whether kept_files has the file at @path, which starts at the root. */
bool file_is_kept(const char *path);
