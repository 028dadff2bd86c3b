/* The ids of CPUs that reports give only by name. */
#pragma once

#include "base/text.h"

/* The implementer in MIDR_EL1 for a vendor as lscpu prints it, or 0. */
unsigned int arm_implementer_of(const char *vendor);
/* MIDR_EL1, without variant and revision, for a core that lscpu calls @name; or 0. */
uint32_t arm_midr_of(const char *name);
/* A CPU id of the model that the kernel's log calls @name, such as "POWER9"; or NULL. */
const char *power_cpuid_of(const char *name);
/* The PMU's name, for an Arm core that Linux's PMUv3 driver does not serve; else NULL. */
const char *arm_pmu_name_of(unsigned int implementer, int part);
