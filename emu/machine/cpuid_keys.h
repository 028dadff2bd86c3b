/* The [cpuid] sections: the bits that a profile gives outright. */
#pragma once

#include "emu/machine/cpuid_leaf.h"
#include "emu/machine/topology.h"
#include "emu/profile/key.h"

/* One "leaf." line. */
struct given_leaf {
	uint32_t leaf;
	uint32_t subleaf;
	struct cpuid_registers mask;
	struct cpuid_registers value;
	uint32_t layer;
};

struct cpuid_section {
	const struct cpuset *cpus; /* NULL for all. */
	VEC(struct given_leaf) leaves;
};

DEFINE_VEC(cpuid_sections, struct cpuid_section);

/* Its object is a struct cpuid_section. */
extern const struct key_type key_type_cpuid_leaf;

/* @keys are the rows that describe a struct cpuid_section. */
int cpuid_sections_read(const struct document *document, const struct key *keys,
			const struct topology *topology, struct arena *arena,
			struct cpuid_sections *ret, struct error *err);
/* Replaces the bits of @answer that the sections give for @cpu. */
void cpuid_sections_apply(const struct cpuid_sections *sections, int cpu, uint32_t leaf,
			  uint32_t subleaf, struct cpuid_registers *answer);

/* Appends "leaf.0x1a" or "leaf.0x14.1". */
void cpuid_print_key(uint32_t leaf, uint32_t subleaf, struct buf *out);
/* Appends the bits of @value that are in @mask, as in "eax=0x1 ebx:0-7=0x5f". */
void cpuid_print_fields(const struct cpuid_registers *value, const struct cpuid_registers *mask,
			struct buf *out);
