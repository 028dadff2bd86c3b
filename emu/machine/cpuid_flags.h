/* CPUID's feature bits, and their names in the "flags" line of /proc/cpuinfo. */
#pragma once

#include "base/buf.h"
#include "emu/machine/cpuid_leaf.h"

/* Sets the bits that @flags names, and those that follow from them. It skips other words. */
void cpuid_flags_set(struct cpuid_leaves *leaves, const char *flags, struct arena *arena);
/* Sets the bit of every instruction, so that a program is offered all that the host has. */
void cpuid_flags_set_instructions(struct cpuid_leaves *leaves, struct arena *arena);
bool cpuid_flags_has(const struct cpuid_leaves *leaves, const char *flag);
/* Appends the names of the bits that are set, with spaces between. */
void cpuid_flags_print(const struct cpuid_leaves *leaves, struct buf *out);

/* Clears each bit of @answer that may stand for an instruction, unless @host has it too. */
void cpuid_flags_limit(uint32_t leaf, uint32_t subleaf, const struct cpuid_registers *host,
		       struct cpuid_registers *answer);
