#include "emu/machine/cpuid_leaf.h"

#include "base/text.h"

const char *const cpuid_register_names[CPUID_REGISTERS] = { "eax", "ebx", "ecx", "edx" };

uint32_t cpuid_get(const struct cpuid_registers *registers, enum cpuid_register which)
{
	const uint32_t values[] = { registers->eax, registers->ebx, registers->ecx,
				    registers->edx };

	return values[which];
}

void cpuid_set(struct cpuid_registers *registers, enum cpuid_register which, uint32_t value)
{
	uint32_t *const members[] = { &registers->eax, &registers->ebx, &registers->ecx,
				      &registers->edx };

	*members[which] = value;
}

uint32_t cpuid_field(uint32_t value, unsigned int low, unsigned int high)
{
	return (uint32_t)((value & (BIT(high + 1) - 1)) >> low);
}

static bool is_among(uint32_t leaf, const uint32_t *leaves, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (leaves[i] == leaf)
			return true;
	return false;
}

bool cpuid_leaf_has_subleaves(uint32_t leaf)
{
	static const uint32_t leaves[] = { 0x4,  0x7,  0xb,        0xd,        0xf,       0x10,
					   0x12, 0x14, 0x17,       0x18,       0x1b,      0x1d,
					   0x1e, 0x1f, 0x20,       0x23,       0x24,      0x27,
					   0x28, 0x29, 0x8000001d, 0x80000020, 0x80000026 };

	return is_among(leaf, leaves, ARRAY_SIZE(leaves));
}

bool cpuid_leaf_is_hosts(uint32_t leaf)
{
	/* XSAVE, SGX, Key Locker, two for AMX, AVX10, APX and LWP. */
	static const uint32_t leaves[] = { 0xd, 0x12, 0x19, 0x1d, 0x1e, 0x24, 0x29, 0x8000001c };

	return is_among(leaf, leaves, ARRAY_SIZE(leaves));
}

struct cpuid_registers cpuid_leaves_get(const struct cpuid_leaves *leaves, uint32_t leaf,
					uint32_t subleaf)
{
	VEC_EACH(each, leaves)
		if (each->leaf == leaf && each->subleaf == subleaf)
			return each->registers;
	return (struct cpuid_registers){ 0 };
}

struct cpuid_registers *cpuid_leaves_open(struct cpuid_leaves *leaves, uint32_t leaf,
					  uint32_t subleaf, struct arena *arena)
{
	const struct cpuid_leaf empty = { .leaf = leaf, .subleaf = subleaf };

	VEC_EACH(each, leaves)
		if (each->leaf == leaf && each->subleaf == subleaf)
			return &each->registers;
	return &ARENA_PUSH(arena, leaves, empty)->registers;
}

bool cpuid_vendor_is_like_amd(const char *vendor)
{
	return streq(vendor, "AuthenticAMD") || streq(vendor, "HygonGenuine");
}
