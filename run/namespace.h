/* The namespaces of the program that runs on a machine. */
#pragma once

#include "base/error.h"

/* Gives this process a mount namespace of its own, in a user namespace if it needs one. */
int namespace_enter(struct error *err);

/* The next two take what getcwd() gave before namespace_enter(), which may be NULL. */

/*
 * Lets the program mount a /proc or /sys of its own in a user namespace, as containers do. Call it
 * before anything is mounted over either.
 */
int namespace_keep_pristine_mounts(const char *working_directory, struct error *err);
/* Moves from a directory of the host's that is now covered to the machine's of the same name. */
int namespace_reenter_directory(const char *working_directory, struct error *err);
