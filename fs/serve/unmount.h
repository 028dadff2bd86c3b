/* Undoing mount_start(). */
#pragma once

#include "base/error.h"

/* Unmounts the machine on @dir, and waits for its server to end. */
int mount_stop(const char *dir, struct error *err);
