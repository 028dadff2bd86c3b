#pragma once

#include "emu/machine/machine.h"

/* Sets machine->cpuid_model if the machine is an x86. All the rest of it must be built. */
int cpuid_build(const struct document *document, struct machine *machine, struct error *err);
