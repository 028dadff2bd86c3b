/* The directory that a machine is mounted on. */
#pragma once

#include "base/error.h"

enum mount_point_use {
	MOUNT_POINT_FREE,
	MOUNT_POINT_MACHINE, /* The topmost mount there is one of pmufs. */
	MOUNT_POINT_OTHER
};

/* The absolute path, on the heap, even if the mount's server has died. Else NULL, with errno. */
char *mount_point_resolve(const char *dir);

/* These take the resolved @directory. A message names it as the user did, by @dir. */
enum mount_point_use mount_point_use(const char *directory);
/* Refuses a directory that has a mount or files in it. */
int mount_point_check_free(const char *directory, const char *dir, struct error *err);
