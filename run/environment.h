/* The environment variables that point tools at the machine instead of the host. */
#pragma once

#include "emu/machine/machine.h"

/* Sets them in this process. What the user has set stays. */
void environment_set(const struct machine *machine);
