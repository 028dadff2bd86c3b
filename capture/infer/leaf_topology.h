/* The topology and the caches, from the APIC ids and shifts in a dump's CPUID leaves. */
#pragma once

#include "capture/leaves.h"

/*
 * Writes the files that Linux would make of them, unless the dump has its own. Says whether the
 * dump has the leaves of each of the machine's CPUs.
 */
bool infer_topology_from_leaves(struct dump *dump, bool is_like_amd);

uint32_t leaves_apic_id(const struct cpuid_leaves *leaves);
