#include "capture/infer/cpu_kinds.h"

#include "capture/cpu_tree.h"
#include "capture/infer/architecture.h"
#include "capture/infer/cores.h"
#include "capture/infer/cpu_lists.h"
#include "capture/infer/stanzas.h"

/*
 * The kinds of Arm core, in the order of their first CPUs. A CPU with no stanza follows the one
 * before.
 */
static void find_arm_kinds(const struct dump *dump, const struct cpuset *present,
			   struct cpu_kinds *kinds)
{
	AUTO_VEC struct cpu_stanzas stanzas = stanzas_parse(dump);
	AUTO_FREE int64_t *parts = xcalloc(MAX_CPUS, sizeof(*parts));
	struct cpuset rest = *present;
	struct cpuset shown = { 0 };
	struct cpuset kind;
	int64_t part = stanzas.n ? stanzas.at->part : -1;

	VEC_EACH(stanza, &stanzas) {
		parts[stanza->cpu] = stanza->part;
		cpuset_add(&shown, stanza->cpu);
	}
	CPUSET_EACH(cpu, present) {
		if (cpuset_has(&shown, cpu))
			part = parts[cpu];
		parts[cpu] = part;
	}
	while (kinds->n < MAX_CPU_KINDS && cpus_next_group(&rest, parts, &kind) >= 0)
		VEC_PUSH(kinds, kind);
}

static struct cpuset cpus_with_own_l2(const struct dump *dump, const struct cpuset *present)
{
	struct cpuset found = { 0 };
	struct cpuset sharing;
	int64_t level;

	CPUSET_EACH(cpu, present) {
		AUTO_FREE char *path = xasprintf(CPU_PATH "/cpu%d/cache", cpu);

		TREE_EACH(cache, dump_directory(dump, path))
			if (dump_number(cache, "level", &level) && level == 2 &&
			    dump_list(cache, "shared_cpu_list", &sharing) &&
			    cpuset_count(&sharing) == 1)
				cpuset_add(&found, cpu);
	}
	return found;
}

/* P-cores, then E-cores. Only P-cores have two threads, or an L2 cache of their own. */
static void find_intel_kinds(const struct dump *dump, const struct cpuset *present,
			     struct cpu_kinds *kinds)
{
	struct cpuset big = dump_cpus_with_siblings(dump);
	struct cpuset small = *present;

	if (!cpuset_count(&big))
		big = cpus_with_own_l2(dump, present);
	if (!cpuset_count(&big))
		return;
	cpuset_subtract(&small, &big);
	VEC_PUSH(kinds, big);
	if (cpuset_count(&small))
		VEC_PUSH(kinds, small);
}

struct cpu_kinds find_cpu_kinds(struct dump *dump)
{
	struct cpu_kinds kinds = { 0 };
	struct cpuset present;

	if (!dump_present_cpus(dump, &present))
		return kinds;
	if (dump_architecture(dump) == ARCH_ARM && dump_cpuinfo_value(dump, "CPU part"))
		find_arm_kinds(dump, &present, &kinds);
	else if (dump_architecture(dump) == ARCH_X86)
		find_intel_kinds(dump, &present, &kinds);
	return kinds;
}
