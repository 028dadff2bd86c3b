/* The environment variables that point tools at the machine instead of the host. */
#pragma once

#include "emu/machine/machine.h"

/* Sets them in this process. What the user has set stays; what an outer run has set does not. */
void environment_set(const struct machine *machine, bool tree_only);

/* Whether the variable has a value that is not an outer run's. */
bool environment_is_users(const char *name);
