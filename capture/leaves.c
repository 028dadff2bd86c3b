#include "capture/leaves.h"

enum {
	/* A real CPU has about a hundred. */
	MAX_LEAVES_OF_CPU = 1024,
	LONGEST_LINE = 128,
};

void dump_add_leaf(struct dump *dump, int cpu, const struct cpuid_leaf *leaf)
{
	struct arena *arena = &dump->tree->arena;

	/* The serial number would tell one computer from all others. */
	if (cpuid_leaf_is_hosts(leaf->leaf) || leaf->leaf == LEAF_SERIAL_NUMBER ||
	    (leaf->subleaf && !cpuid_leaf_has_subleaves(leaf->leaf)))
		return;
	if (!dump->leaves)
		dump->leaves = arena_alloc(arena, 1, sizeof(*dump->leaves));

	struct cpuid_leaves *leaves = &dump->leaves->unnamed;

	if (cpu != UNNAMED_CPU) {
		leaves = &dump->leaves->by_cpu[cpu];
		cpuset_add(&dump->leaves->cpus, cpu);
	}
	if (leaves->n < MAX_LEAVES_OF_CPU)
		*cpuid_leaves_open(leaves, leaf->leaf, leaf->subleaf, arena) = leaf->registers;
}

/* Programs walk through all leaves up to the highest, so a damaged number would keep them for
 * hours. */
static bool are_usable(const struct cpuid_leaves *leaves)
{
	return cpuid_leaves_get(leaves, LEAF_VENDOR, 0).eax < MAX_LEAVES_OF_CPU &&
	       cpuid_leaves_get(leaves, LEAF_EXTENDED, 0).eax < LEAF_EXTENDED + MAX_LEAVES_OF_CPU &&
	       cpuid_leaves_get(leaves, LEAF_VENDOR, 0).ebx != 0 &&
	       cpuid_leaves_get(leaves, LEAF_SIGNATURE, 0).eax != 0;
}

const struct cpuid_leaves *dump_first_leaves(const struct dump *dump)
{
	if (!dump->leaves)
		return NULL;
	CPUSET_EACH(cpu, &dump->leaves->cpus)
		if (are_usable(&dump->leaves->by_cpu[cpu]))
			return &dump->leaves->by_cpu[cpu];
	return are_usable(&dump->leaves->unnamed) ? &dump->leaves->unnamed : NULL;
}

/* Reads the next word as a number in hex, after @prefix. */
static bool next_number(char **rest, const char *prefix, uint32_t *ret)
{
	const char *digits = startswith_nocase(text_or_empty(text_next(rest, " \t\r:")), prefix);
	uint64_t value;

	if (!digits || !parse_digits(digits, 16, &value) || value > UINT32_MAX)
		return false;
	*ret = (uint32_t)value;
	return true;
}

bool leaf_parse_hwloc_line(const char *line, struct cpuid_leaf *ret)
{
	const uint32_t looks_at_ecx = 1 << ECX;

	if (strlen(line) > LONGEST_LINE || !strstr(line, "=>"))
		return false;

	AUTO_FREE char *copy = xstrdup(line);
	char *rest = copy;
	uint32_t mask;
	uint32_t unused;

	if (!next_number(&rest, "", &mask) || !next_number(&rest, "", &ret->leaf) ||
	    !next_number(&rest, "", &unused) || !next_number(&rest, "", &ret->subleaf) ||
	    !next_number(&rest, "", &unused) || !streq(text_next_word(&rest), "=>"))
		return false;
	if (!(mask & looks_at_ecx))
		ret->subleaf = 0;
	return next_number(&rest, "", &ret->registers.eax) &&
	       next_number(&rest, "", &ret->registers.ebx) &&
	       next_number(&rest, "", &ret->registers.ecx) &&
	       next_number(&rest, "", &ret->registers.edx);
}

bool leaf_parse_raw_line(const char *line, struct cpuid_leaf *ret)
{
	const char *last = strcasestr(line, "edx=0x");

	/* Each number has eight digits, so a line that was cut short shows. */
	if (strlen(line) > LONGEST_LINE || !last || strlen(last) != strlen("edx=0x00000000"))
		return false;

	AUTO_FREE char *copy = xstrdup(line);
	char *rest = copy;

	return next_number(&rest, "0x", &ret->leaf) && next_number(&rest, "0x", &ret->subleaf) &&
	       next_number(&rest, "eax=0x", &ret->registers.eax) &&
	       next_number(&rest, "ebx=0x", &ret->registers.ebx) &&
	       next_number(&rest, "ecx=0x", &ret->registers.ecx) &&
	       next_number(&rest, "edx=0x", &ret->registers.edx);
}
