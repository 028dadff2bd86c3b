/* The fields of CPUID that tell a CPU's place and its caches. */
#pragma once

#include "emu/machine/cpuid_leaf.h"
#include "emu/machine/machine.h"

/* Adds them to @answer, if the leaf has any. */
void cpuid_add_topology(const struct machine *machine, int cpu, uint32_t leaf, uint32_t subleaf,
			struct cpuid_registers *answer);
