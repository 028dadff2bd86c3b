/* The keys of [machine] that are no part of its topology: their defaults and their handlers. */
#pragma once

#include "emu/machine/machine.h"
#include "emu/profile/key.h"

/* A string that is safe in a command's environment. */
extern const struct key_type key_type_identifier;
/* Its object is a struct machine. */
extern const struct key_type key_type_kernel;

void settings_set_defaults(struct machine *machine);
/* Sets machine->release, once "kernel" is read. @version is what --kernel gave. */
void settings_set_release(struct machine *machine, const char *version);
