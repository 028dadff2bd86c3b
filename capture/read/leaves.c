#include "capture/read/leaves.h"

#include <sched.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include "capture/leaves.h"

enum {
	MAX_LEAVES_IN_RANGE = 0x40,
	SUBLEAVES_ASKED = 12,
	IS_GUEST_BIT = 31, /* In ecx of LEAF_SIGNATURE. */
};

static void read_hwloc_file(const struct tree_node *file, int cpu, struct dump *dump)
{
	AUTO_FREE char *copy = xstrdup(text_or_empty(file->data));
	char *rest = copy;
	struct cpuid_leaf leaf;

	for (const char *line; (line = text_next(&rest, "\n"));)
		if (leaf_parse_hwloc_line(line, &leaf))
			dump_add_leaf(dump, cpu, &leaf);
}

/* It has a file "puN" for each CPU. */
static bool read_hwloc_directory(struct dump_source *source, struct tree_node *directory,
				 struct dump *dump)
{
	bool is_found = false;

	if (!directory || directory->kind != TREE_DIRECTORY)
		return false;
	TREE_EACH(file, source_load(source, directory)) {
		const int cpu = name_number(file->name, "pu", MAX_CPUS);

		if (cpu >= 0 && file->kind == TREE_FILE) {
			read_hwloc_file(source_load(source, file), cpu, dump);
			is_found = true;
		}
	}
	return is_found && dump_first_leaves(dump);
}

bool read_hwloc_leaves(struct dump_source *source, struct tree_node *directory, struct dump *dump)
{
	if (read_hwloc_directory(source, directory, dump))
		return true;
	TREE_EACH(child, directory) {
		if (child->kind != TREE_DIRECTORY)
			continue;
		if (read_hwloc_directory(source, child, dump) ||
		    read_hwloc_directory(source, tree_child(child, "cpuid"), dump))
			return true;
	}
	return false;
}

#if defined(__x86_64__) || defined(__i386__)

static struct cpuid_leaf ask(uint32_t leaf, uint32_t subleaf)
{
	struct cpuid_leaf answer = { .leaf = leaf, .subleaf = subleaf };
	struct cpuid_registers *registers = &answer.registers;

	__cpuid_count(leaf, subleaf, registers->eax, registers->ebx, registers->ecx,
		      registers->edx);
	return answer;
}

/* The first leaf of each range tells its last. */
static void read_range(struct dump *dump, int cpu, uint32_t first)
{
	const uint32_t last = MIN(ask(first, 0).registers.eax, first + MAX_LEAVES_IN_RANGE - 1);

	for (uint32_t leaf = first; leaf <= MAX(last, first); leaf++) {
		const uint32_t subleaves = cpuid_leaf_has_subleaves(leaf) ? SUBLEAVES_ASKED : 1;

		for (uint32_t subleaf = 0; subleaf < subleaves && !cpuid_leaf_is_hosts(leaf);
		     subleaf++) {
			const struct cpuid_leaf answer = ask(leaf, subleaf);

			dump_add_leaf(dump, cpu, &answer);
		}
	}
}

void read_own_leaves(struct dump *dump)
{
	struct cpuset usable = { 0 };

	/* A struct cpuset has the layout of Linux's masks on this architecture. */
	if (sched_getaffinity(0, sizeof(usable), (cpu_set_t *)&usable) < 0)
		return;
	CPUSET_EACH(cpu, &usable) {
		struct cpuset one = { 0 };

		cpuset_add(&one, cpu);
		if (sched_setaffinity(0, sizeof(one), (cpu_set_t *)&one) < 0)
			continue;
		read_range(dump, cpu, LEAF_VENDOR);
		read_range(dump, cpu, LEAF_EXTENDED);
		if (ask(LEAF_SIGNATURE, 0).registers.ecx >> IS_GUEST_BIT)
			read_range(dump, cpu, LEAF_HYPERVISOR);
	}
	sched_setaffinity(0, sizeof(usable), (cpu_set_t *)&usable);
}

#else

void read_own_leaves(struct dump *dump)
{
	(void)dump;
}

#endif
