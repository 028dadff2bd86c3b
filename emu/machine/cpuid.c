#include "emu/machine/cpuid.h"

#include "emu/machine/cpuid_flags.h"
#include "emu/machine/cpuid_perfmon.h"
#include "emu/machine/cpuid_topology.h"

bool machine_has_cpuid(const struct machine *machine)
{
	return machine->cpuid_model != NULL;
}

static bool has_leaf(const struct cpuid_model *model, uint32_t leaf)
{
	if (leaf >= LEAF_EXTENDED)
		return leaf <= model->max_extended_leaf;
	return leaf <= model->max_leaf;
}

void cpuid_answer(const struct machine *machine, int cpu, uint32_t leaf, uint32_t subleaf,
		  const struct cpuid_registers *host, struct cpuid_registers *answer)
{
	const struct cpuid_model *model = machine->cpuid_model;
	struct cpuid_registers own = { 0 };

	if (!model || cpuid_leaf_is_hosts(leaf)) {
		*answer = *host;
		return;
	}
	if (!cpuid_leaf_has_subleaves(leaf))
		subleaf = 0;
	if (has_leaf(model, leaf)) {
		own = cpuid_leaves_get(&model->common, leaf, subleaf);
		cpuid_add_topology(machine, cpu, leaf, subleaf, &own);
		cpuid_add_perfmon(machine, cpu, leaf, subleaf, &own);
	}
	cpuid_sections_apply(&model->sections, cpu, leaf, subleaf, &own);
	cpuid_flags_limit(leaf, subleaf, host, &own);
	*answer = own;
}
