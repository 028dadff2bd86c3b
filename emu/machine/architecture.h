/* Which architecture a machine has, and what a perf of some architecture is told of its CPU. */
#pragma once

#include "emu/machine/machine.h"

#define ARCHITECTURE_X86 "x86"
#define ARCHITECTURE_ARM "Arm"
#define ARCHITECTURE_POWER "POWER"
#define ARCHITECTURE_S390 "s390"
#define ARCHITECTURE_RISCV "RISC-V"

/* One of the names above, or NULL if the profile does not say. */
const char *machine_architecture(const struct machine *machine);
/* That of pmufs itself, and so of the programs that it runs; "" for any other. */
const char *host_architecture(void);

/* The value of PERF_CPUID for a perf that is built for @architecture, on the heap; or NULL. */
char *machine_perf_cpuid(const struct machine *machine, const char *architecture);
