/* The leaves of CPUID that follow from a machine's PMUs and clocks. */
#pragma once

#include "emu/machine/cpuid_model.h"

/* Finds each CPU's core PMU, and adds the leaves that are the same on every CPU. */
void cpuid_perfmon_build(const struct machine *machine, struct cpuid_model *model,
			 struct arena *arena);
/* Adds to @answer what differs from CPU to CPU, if the leaf has any of it. */
void cpuid_add_perfmon(const struct machine *machine, int cpu, uint32_t leaf, uint32_t subleaf,
		       struct cpuid_registers *answer);
