/* The leaves and registers of CPUID, by the names that Intel's and AMD's manuals give them. */
#pragma once

#include "base/mem.h"

#define LEAF_VENDOR 0x0U
#define LEAF_SIGNATURE 0x1U
#define LEAF_DESCRIPTORS 0x2U
#define LEAF_SERIAL_NUMBER 0x3U
#define LEAF_CACHES 0x4U
#define LEAF_MONITOR 0x5U
#define LEAF_THERMAL 0x6U
#define LEAF_FEATURES 0x7U
#define LEAF_PERFMON 0xaU
#define LEAF_TOPOLOGY 0xbU
#define LEAF_XSAVE 0xdU
#define LEAF_TRACE 0x14U
#define LEAF_TSC 0x15U
#define LEAF_FREQUENCY 0x16U
#define LEAF_CORE_TYPE 0x1aU
#define LEAF_TOPOLOGY_V2 0x1fU
#define LEAF_PERFMON_EXTENSION 0x23U
#define LEAF_HYPERVISOR 0x40000000U
#define LEAF_EXTENDED 0x80000000U
#define LEAF_EXTENDED_SIGNATURE 0x80000001U
#define LEAF_BRAND 0x80000002U /* And the next two. */
#define LEAF_L1_CACHES 0x80000005U
#define LEAF_OUTER_CACHES 0x80000006U
#define LEAF_POWER 0x80000007U
#define LEAF_SIZES 0x80000008U
#define LEAF_IBS 0x8000001bU
#define LEAF_AMD_CACHES 0x8000001dU
#define LEAF_AMD_IDS 0x8000001eU
#define LEAF_AMD_FEATURES 0x80000021U
#define LEAF_AMD_PERFMON 0x80000022U
#define LEAF_AMD_TOPOLOGY 0x80000026U
#define LEAF_CENTAUR_FEATURES 0xc0000001U

enum {
	VENDOR_LENGTH = 12,
	BRAND_LEAVES = 3,
	BRAND_LENGTH = 48,

	/* In the top byte of LEAF_CORE_TYPE's eax. */
	CORE_TYPE_ATOM = 0x20,
	CORE_TYPE_CORE = 0x40,
};

/* The kinds of level in LEAF_TOPOLOGY and LEAF_TOPOLOGY_V2. */
enum {
	TOPOLOGY_END = 0,
	TOPOLOGY_THREAD = 1,
	TOPOLOGY_CORE = 2,
	TOPOLOGY_DIE = 5,
};

struct cpuid_registers {
	uint32_t eax;
	uint32_t ebx;
	uint32_t ecx;
	uint32_t edx;
};

enum cpuid_register {
	EAX,
	EBX,
	ECX,
	EDX,
	CPUID_REGISTERS
};

/* "eax" to "edx". */
extern const char *const cpuid_register_names[CPUID_REGISTERS];

/* One answer. */
struct cpuid_leaf {
	uint32_t leaf;
	uint32_t subleaf; /* 0 for a leaf that has none. */
	struct cpuid_registers registers;
};

DEFINE_VEC(cpuid_leaves, struct cpuid_leaf);

uint32_t cpuid_get(const struct cpuid_registers *registers, enum cpuid_register which);
void cpuid_set(struct cpuid_registers *registers, enum cpuid_register which, uint32_t value);
/* Bits @low to @high of a register. */
uint32_t cpuid_field(uint32_t value, unsigned int low, unsigned int high);

/* Whether the CPU looks at ecx. Programs leave any value there for the other leaves. */
bool cpuid_leaf_has_subleaves(uint32_t leaf);
/*
 * Whether the leaf gives the sizes and layouts that instructions work with, such as XSAVE's. Those
 * run on the host's CPU, so the whole answer must be the host's.
 */
bool cpuid_leaf_is_hosts(uint32_t leaf);

/* All zeros if there is no such leaf, as on a CPU. */
struct cpuid_registers cpuid_leaves_get(const struct cpuid_leaves *leaves, uint32_t leaf,
					uint32_t subleaf);
/* Finds the leaf or adds it. The result is valid until the next is added. */
struct cpuid_registers *cpuid_leaves_open(struct cpuid_leaves *leaves, uint32_t leaf,
					  uint32_t subleaf, struct arena *arena);

/* Whether a CPU of this vendor tells of its caches and cores in AMD's leaves, and not Intel's. */
bool cpuid_vendor_is_like_amd(const char *vendor);
