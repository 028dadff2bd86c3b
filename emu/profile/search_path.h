/*
 * Finding a profile by its name: in the directories of $PMUFS_PATH, and then in @bundled, which is
 * the directory of the bundled profiles, or NULL for the installed one.
 */
#pragma once

#include "base/error.h"

/* The files that the name may stand for, best first. They live in @arena. */
struct strings profile_search(const char *bundled, const char *name, struct arena *arena);
/* The regular file @name or @name.ini in @directory, or NULL. */
const char *profile_find_in(const char *directory, const char *name, struct arena *arena);

/* The names in @subdirectory ("" or "quirks", say), in natural order and each once. */
void profile_list(const char *bundled, const char *subdirectory, struct arena *arena,
		  struct strings *names);

/* The error for a name that was not found, with the nearest one that exists. */
int profile_refuse_name(const char *bundled, const char *name, struct where where,
			struct error *err);
