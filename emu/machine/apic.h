/*
 * The APIC ids of an x86 machine's CPUs. CPUID tells its topology through them: the CPUs that share
 * a core, a cache or a socket are those whose ids are equal after a shift to the right.
 */
#pragma once

#include "emu/machine/topology.h"

struct apic_layout {
	uint32_t *ids; /* By CPU. */
	unsigned int core_shift;
	unsigned int last_cache_shift;
	unsigned int die_shift;
	unsigned int socket_shift;
	unsigned int *cache_shifts; /* In the order of topology->caches. */
	bool keeps_given_ids;
};

/*
 * Takes the @given ids, by CPU, if shifts of them can tell the topology. Otherwise, or if @given is
 * NULL, it makes up some that can.
 */
struct apic_layout apic_layout_build(const struct topology *topology, const uint32_t *given,
				     struct arena *arena);
