/* From a profile to a machine. */
#pragma once

#include "emu/machine/machine.h"
#include "emu/profile/profile.h"

int machine_load(const struct profile_request *request, struct machine **ret, struct error *err);
