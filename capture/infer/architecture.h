/* Which architecture a dump is of. */
#pragma once

#include "capture/dump.h"

enum architecture {
	ARCH_UNKNOWN,
	ARCH_X86,
	ARCH_ARM,
	ARCH_POWER,
	ARCH_S390,
	ARCH_RISCV,
};

enum architecture dump_architecture(struct dump *dump);
/* "GenuineIntel" or "AuthenticAMD" if anything in the dump points to one of them; else NULL. */
const char *dump_x86_vendor(struct dump *dump);
/* The same from the CPU's id and name in the summary alone. */
enum architecture summary_architecture(const struct cpu_summary *summary);
