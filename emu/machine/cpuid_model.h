/* What is worked out for CPUID as a machine is loaded, so that an answer needs no allocation. */
#pragma once

#include "emu/machine/apic.h"
#include "emu/machine/cpuid_keys.h"
#include "emu/machine/machine.h"

struct cpuid_model {
	bool is_like_amd;
	uint32_t max_leaf;
	uint32_t max_extended_leaf;
	struct cpuid_leaves common; /* The bits that are the same on every CPU. */
	struct apic_layout apic;
	const struct pmu **core_pmus; /* By CPU, or NULL for one that has none. */
	struct cpuid_sections sections;
};
