#pragma once

#include "capture/emit/profile_text.h"

/* Writes the CPUID leaf from which lscpu tells the hypervisor, if the dump's lscpu named one. */
void emit_hypervisor(struct dump *dump, struct profile_text *text);
