#include "capture/emit/cpuid_leaves.h"

#include <inttypes.h>

#include "capture/emit/ini.h"
#include "capture/infer/leaves.h"
#include "capture/leaves.h"
#include "emu/machine/cpuid.h"
#include "emu/machine/cpuid_model.h"

/* A leaf that differs in more ways holds some id, which would take a section for each CPU. */
#define MAX_GROUPS 4
#define LOWEST_GHZ 0.1
#define HIGHEST_GHZ 10

/* @cpus is NULL for all. */
static void put_header(const struct cpuset *cpus, struct buf *out)
{
	buf_puts(out, "\n[cpuid");
	if (cpus) {
		buf_putc(out, ' ');
		cpuset_print_list(cpus, out);
	}
	buf_puts(out, "]\n");
}

void emit_base_cpuid(const struct machine *base, const struct topology *own,
		     struct profile_text *text)
{
	const struct cpuid_section empty = { 0 };

	if (!base->cpuid_model)
		return;
	VEC_EACH(section, &base->cpuid_model->sections) {
		if (section->cpus && !cpuset_equal(&base->topology.present, &own->present))
			continue;
		put_header(section->cpus, &text->cpuid);
		ini_put_differing_keys(&text->cpuid, cpuid_keys, section, &empty);
	}
}

void emit_highest_leaves(struct dump *dump, struct profile_text *text)
{
	const struct cpuid_leaves *leaves = dump_first_leaves(dump);
	const uint32_t extended = cpuid_leaves_get(leaves, LEAF_EXTENDED, 0).eax;

	put_header(NULL, &text->cpuid);
	if (!dump_cpuinfo_value(dump, "cpuid level"))
		buf_printf(&text->cpuid, "leaf.0x0 = eax=%#" PRIx32 "\n",
			   cpuid_leaves_get(leaves, LEAF_VENDOR, 0).eax);
	if (extended > LEAF_SIZES)
		buf_printf(&text->cpuid, "leaf.0x80000000 = eax=%#" PRIx32 "\n", extended);
}

/* The CPUs that need the same bits of one leaf. */
struct leaf_group {
	struct cpuset cpus;
	struct cpuid_registers mask;
	struct cpuid_registers value;
};

/* The lines of one section. */
struct leaf_section {
	struct cpuset cpus;
	struct buf keys;
};

struct leaf_writer {
	struct dump *dump;
	const struct machine *draft;
	struct cpuset cpus; /* Those that have leaves of their own in the dump. */
	bool has_each_cpu;
	struct buf *for_all;
	VEC(struct leaf_section) sections;
};

/* Whether the leaf holds a CPU's id, the counts of its neighbours, or what depends on its type. */
static bool tells_place(uint32_t leaf)
{
	static const uint32_t leaves[] = {
		LEAF_CACHES,      LEAF_TOPOLOGY,          LEAF_CORE_TYPE,
		LEAF_TOPOLOGY_V2, LEAF_PERFMON_EXTENSION, LEAF_AMD_CACHES,
		LEAF_AMD_IDS,     LEAF_AMD_TOPOLOGY,
	};

	for (size_t i = 0; i < ARRAY_SIZE(leaves); i++)
		if (leaves[i] == leaf)
			return true;
	return false;
}

/* Whole bytes read better than single bits, and what lies around them still follows the profile. */
static uint32_t mask_of_difference(uint32_t dumped, uint32_t derived)
{
	const uint32_t differing = dumped ^ derived;

	if (differing == 0)
		return 0;
	if (derived == 0)
		return UINT32_MAX;
	return UINT32_MAX << (__builtin_ctz(differing) & ~7) &
	       UINT32_MAX >> (__builtin_clz(differing) & ~7);
}

/* The dump stands for the host, so an instruction that only the flags offer is no difference. */
static struct leaf_group find_difference(const struct leaf_writer *w, int cpu,
					 const struct cpuid_leaf *dumped)
{
	struct leaf_group group = { 0 };
	struct cpuid_registers derived;

	cpuid_answer(w->draft, cpu, dumped->leaf, dumped->subleaf, &dumped->registers, &derived);
	if (!w->has_each_cpu && dumped->leaf == LEAF_SIGNATURE)
		derived.ebx = dumped->registers.ebx;
	if (!w->has_each_cpu && dumped->leaf == LEAF_SIZES)
		derived.ecx = dumped->registers.ecx;
	for (enum cpuid_register which = EAX; which < CPUID_REGISTERS; which++) {
		const uint32_t value = cpuid_get(&dumped->registers, which);
		const uint32_t mask = mask_of_difference(value, cpuid_get(&derived, which));

		cpuid_set(&group.mask, which, mask);
		cpuid_set(&group.value, which, value & mask);
	}
	return group;
}

static bool is_same_difference(const struct leaf_group *a, const struct leaf_group *b)
{
	return memcmp(&a->mask, &b->mask, sizeof(a->mask)) == 0 &&
	       memcmp(&a->value, &b->value, sizeof(a->value)) == 0;
}

static struct buf *section_for(struct leaf_writer *w, const struct cpuset *cpus)
{
	if (cpuset_equal(cpus, &w->cpus))
		return w->for_all;
	VEC_EACH(section, &w->sections)
		if (cpuset_equal(&section->cpus, cpus))
			return &section->keys;
	return &VEC_PUSH(&w->sections, (struct leaf_section){ .cpus = *cpus })->keys;
}

static void put_line(struct leaf_writer *w, const struct cpuid_leaf *leaf,
		     const struct leaf_group *group)
{
	if (!group->mask.eax && !group->mask.ebx && !group->mask.ecx && !group->mask.edx)
		return;

	struct buf *out = section_for(w, &group->cpus);

	cpuid_print_key(leaf->leaf, leaf->subleaf, out);
	buf_puts(out, " = ");
	cpuid_print_fields(&group->value, &group->mask, out);
	buf_putc(out, '\n');
}

/* A CPU whose part of a paste was cut short takes after the first. */
static const struct cpuid_leaf *leaf_of_cpu(const struct leaf_writer *w, int cpu,
					    const struct cpuid_leaf *first)
{
	if (!w->has_each_cpu)
		return first;
	VEC_EACH(leaf, &w->dump->leaves->by_cpu[cpu])
		if (leaf->leaf == first->leaf && leaf->subleaf == first->subleaf)
			return leaf;
	return tells_place(first->leaf) || first->leaf == LEAF_SIGNATURE ? NULL : first;
}

static void put_leaf(struct leaf_writer *w, const struct cpuid_leaf *first)
{
	AUTO_VEC VEC(struct leaf_group) groups = { 0 };

	CPUSET_EACH(cpu, &w->cpus) {
		const struct cpuid_leaf *dumped = leaf_of_cpu(w, cpu, first);

		if (!dumped)
			continue;

		const struct leaf_group own = find_difference(w, cpu, dumped);
		struct leaf_group *group = NULL;

		VEC_EACH(other, &groups)
			if (is_same_difference(other, &own))
				group = other;
		if (!group)
			group = VEC_PUSH(&groups, own);
		cpuset_add(&group->cpus, cpu);
		if (groups.n > MAX_GROUPS) {
			dump_note(w->dump,
				  "guessed: CPUID's leaf %#" PRIx32
				  ", which differs from CPU to CPU",
				  first->leaf);
			return;
		}
	}
	VEC_EACH(group, &groups)
		put_line(w, first, group);
}

static bool is_worth_giving(const struct leaf_writer *w, const struct cpuid_leaf *leaf)
{
	const struct cpuid_registers *registers = &leaf->registers;
	const uint32_t range = leaf->leaf & 0xffff0000;
	const uint32_t last = cpuid_leaves_get(dump_first_leaves(w->dump), range, 0).eax;

	/* Tools also ask for ranges that the CPU lacks, and Intel's answer with some other leaf. */
	if (leaf->leaf != range && leaf->leaf > last)
		return false;
	if (range != LEAF_VENDOR && (last & 0xffff0000) != range)
		return false;
	/* The brand differs only in its padding, and the TSC's rate belongs to the workload. */
	if (leaf->leaf - LEAF_BRAND < BRAND_LEAVES || leaf->leaf == LEAF_TSC)
		return false;
	if (!tells_place(leaf->leaf))
		return true;
	/* The subleaves after the last level repeat their own number for ever. */
	return w->has_each_cpu && (leaf->subleaf == 0 || registers->eax || registers->ebx);
}

void emit_dumped_leaves(struct dump *dump, const struct machine *draft, struct profile_text *text)
{
	const size_t draft_size = text->cpuid.size;
	struct leaf_writer w = { .dump = dump,
				 .draft = draft,
				 .cpus = draft->topology.online,
				 .for_all = &text->cpuid };

	if (!machine_has_cpuid(draft)) {
		buf_cut(&text->cpuid, 0);
		return;
	}
	cpuset_intersect(&w.cpus, &dump->leaves->cpus);
	w.has_each_cpu = cpuset_equal(&w.cpus, &draft->topology.online);
	if (!w.has_each_cpu) {
		w.cpus = (struct cpuset){ 0 };
		cpuset_add(&w.cpus, cpuset_next(&draft->topology.online, 0));
	}
	VEC_EACH(leaf, dump_first_leaves(dump))
		if (is_worth_giving(&w, leaf))
			put_leaf(&w, leaf);
	if (text->cpuid.size == draft_size && endswith(text->cpuid.data, "]\n"))
		buf_cut(&text->cpuid, 0);
	VEC_EACH(section, &w.sections) {
		put_header(&section->cpus, &text->cpuid);
		buf_puts(&text->cpuid, section->keys.data);
		buf_free(&section->keys);
	}
	free(w.sections.at);
}

void emit_tsc_frequency(struct dump *dump, struct profile_text *text)
{
	const double ghz = dump_tsc_ghz(dump);

	if (ghz >= LOWEST_GHZ && ghz <= HIGHEST_GHZ)
		buf_printf(&text->pmus, "\n[pmu " EVERY_CORE_PMU "]\nusual.base_ghz = %.6g\n", ghz);
}
