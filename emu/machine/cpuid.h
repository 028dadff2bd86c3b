/* What the CPUID instruction answers on a machine's CPUs. */
#pragma once

#include "emu/machine/cpuid_leaf.h"
#include "emu/machine/machine.h"

/* Whether the machine is an x86 whose profile says enough of its CPU to answer for it. */
bool machine_has_cpuid(const struct machine *machine);

/*
 * The answer of the machine's present @cpu, where the host's CPU answers the same @leaf (eax) and
 * @subleaf (ecx) with @host. It offers no instruction that @host lacks. It takes no lock and
 * allocates nothing, so any thread may call it.
 */
void cpuid_answer(const struct machine *machine, int cpu, uint32_t leaf, uint32_t subleaf,
		  const struct cpuid_registers *host, struct cpuid_registers *answer);
