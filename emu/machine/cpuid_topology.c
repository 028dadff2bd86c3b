#include "emu/machine/cpuid_topology.h"

#include "base/text.h"
#include "emu/machine/cpuid_model.h"

enum {
	USUAL_LINE = 64,
	USUAL_WAYS = 8,

	CACHE_DATA = 1,
	CACHE_INSTRUCTION = 2,
	CACHE_UNIFIED = 3,
	CACHE_INITIALIZES_ITSELF = 1 << 8,

	/* The kinds of level in LEAF_AMD_TOPOLOGY. */
	AMD_CORE = 1,
	AMD_COMPLEX = 2,
	AMD_DIE = 3,
	AMD_SOCKET = 4,
};

/* The CPU that is asked. */
struct asked_cpu {
	const struct topology *topology;
	const struct cpuid_model *model;
	int cpu;
	uint32_t apic_id;
};

/* One subleaf of the leaves that list a CPU's levels. */
struct listed_level {
	uint32_t kind;
	enum level level;
	unsigned int shift;
};

/* Most fields hold one less than a number, and are too narrow for the largest machines. */
static uint32_t less_one(uint64_t number, unsigned int bits)
{
	return (uint32_t)MIN(MAX(number, 1) - 1, BIT(bits) - 1);
}

static uint32_t cpus_sharing(const struct asked_cpu *asked, enum level level)
{
	const struct cpu_partition *groups = &asked->topology->levels[level];
	const int group = groups->of[asked->cpu];

	return (uint32_t)(groups->start[group + 1] - groups->start[group]);
}

static uint32_t dies_in_socket(const struct asked_cpu *asked)
{
	return cpus_sharing(asked, LEVEL_SOCKET) / cpus_sharing(asked, LEVEL_DIE);
}

static void add_signature(const struct asked_cpu *asked, struct cpuid_registers *answer)
{
	/* Intel gives the ids that a socket has room for, and AMD the CPUs that it has. */
	uint64_t in_socket = BIT(asked->model->apic.socket_shift);

	if (asked->model->is_like_amd)
		in_socket = cpus_sharing(asked, LEVEL_SOCKET);
	answer->ebx |= asked->apic_id << 24 | (uint32_t)MIN(in_socket, UINT8_MAX) << 16;
}

static void add_level(const struct asked_cpu *asked, const struct listed_level *levels,
		      size_t count, uint32_t subleaf, struct cpuid_registers *answer)
{
	answer->ecx = subleaf & UINT8_MAX;
	answer->edx = asked->apic_id;
	if (subleaf >= count)
		return;
	answer->eax = levels[subleaf].shift;
	answer->ebx = cpus_sharing(asked, levels[subleaf].level);
	answer->ecx |= levels[subleaf].kind << 8;
}

/* Intel names a level after its members, so that of the threads tells of a core. */
static void add_intel_level(const struct asked_cpu *asked, bool with_dies, uint32_t subleaf,
			    struct cpuid_registers *answer)
{
	const struct apic_layout *apic = &asked->model->apic;
	const struct listed_level plain[] = {
		{ TOPOLOGY_THREAD, LEVEL_CORE, apic->core_shift },
		{ TOPOLOGY_CORE, LEVEL_SOCKET, apic->socket_shift },
	};
	const struct listed_level dies[] = {
		{ TOPOLOGY_THREAD, LEVEL_CORE, apic->core_shift },
		{ TOPOLOGY_CORE, LEVEL_DIE, apic->die_shift },
		{ TOPOLOGY_DIE, LEVEL_SOCKET, apic->socket_shift },
	};

	if (with_dies)
		add_level(asked, dies, ARRAY_SIZE(dies), subleaf, answer);
	else
		add_level(asked, plain, ARRAY_SIZE(plain), subleaf, answer);
}

static bool has_several_dies(const struct topology *topology)
{
	return topology->levels[LEVEL_DIE].count > topology->levels[LEVEL_SOCKET].count;
}

static void add_amd_level(const struct asked_cpu *asked, uint32_t subleaf,
			  struct cpuid_registers *answer)
{
	const struct apic_layout *apic = &asked->model->apic;
	const unsigned int complex_shift = MAX(apic->last_cache_shift, apic->core_shift);
	struct listed_level levels[] = {
		{ AMD_CORE, LEVEL_CORE, apic->core_shift },
		{ AMD_COMPLEX, LEVEL_CACHE, complex_shift },
		{ AMD_DIE, LEVEL_DIE, apic->die_shift },
		{ AMD_SOCKET, LEVEL_SOCKET, apic->socket_shift },
	};

	/* Older kernels show a socket as one die. On most models a real die has one complex. */
	if (!has_several_dies(asked->topology))
		levels[2] = (struct listed_level){ AMD_DIE, LEVEL_CACHE, complex_shift };
	add_level(asked, levels, ARRAY_SIZE(levels), subleaf, answer);
}

static void add_amd_ids(const struct asked_cpu *asked, struct cpuid_registers *answer)
{
	const struct apic_layout *apic = &asked->model->apic;
	const uint64_t in_socket = asked->apic_id & (BIT(apic->socket_shift) - 1);
	const uint32_t node = (uint32_t)asked->topology->levels[LEVEL_DIE].of[asked->cpu];

	answer->eax = asked->apic_id;
	answer->ebx = (uint32_t)(in_socket >> apic->core_shift & UINT8_MAX) |
		      less_one(cpus_sharing(asked, LEVEL_CORE), 8) << 8;
	answer->ecx = (node & UINT8_MAX) | less_one(dies_in_socket(asked), 3) << 8;
}

static uint32_t type_of(const struct cache *cache)
{
	if (streq(cache->type, "Data"))
		return CACHE_DATA;
	if (streq(cache->type, "Instruction"))
		return CACHE_INSTRUCTION;
	return CACHE_UNIFIED;
}

/* CPUID has no way to say that a cache's line or ways are unknown, and programs divide by them. */
static uint32_t line_of(const struct cache *cache)
{
	return cache->line > 0 ? (uint32_t)cache->line : USUAL_LINE;
}

static uint32_t ways_of(const struct cache *cache)
{
	return cache->ways > 0 ? (uint32_t)cache->ways : USUAL_WAYS;
}

/* The CPU's caches have the same order here as in sysfs. */
static void add_cache(const struct asked_cpu *asked, uint32_t subleaf,
		      struct cpuid_registers *answer)
{
	const struct apic_layout *apic = &asked->model->apic;
	uint32_t index = 0;

	VEC_EACH(cache, &asked->topology->caches) {
		if (cache->groups.of[asked->cpu] < 0 || index++ != subleaf)
			continue;

		const unsigned int shift = apic->cache_shifts[cache - asked->topology->caches.at];

		answer->eax = type_of(cache) | ((uint32_t)cache->level & 7) << 5 |
			      CACHE_INITIALIZES_ITSELF | less_one(BIT(shift), 12) << 14;
		if (!asked->model->is_like_amd)
			answer->eax |= less_one(BIT(apic->socket_shift) >> apic->core_shift, 6)
				       << 26;
		answer->ebx = less_one(line_of(cache), 12) | less_one(ways_of(cache), 10) << 22;
		answer->ecx = less_one(cache->size / line_of(cache) / ways_of(cache), 32);
	}
}

/* NULL if the CPU has none. */
static const struct cache *find_cache(const struct asked_cpu *asked, int level, uint32_t type)
{
	VEC_EACH(cache, &asked->topology->caches)
		if (cache->groups.of[asked->cpu] >= 0 && cache->level == level &&
		    type_of(cache) == type)
			return cache;
	return NULL;
}

static uint32_t describe_l1(const struct cache *cache)
{
	if (!cache)
		return 0;
	return (uint32_t)MIN(cache->size >> 10, UINT8_MAX) << 24 |
	       MIN(ways_of(cache), UINT8_MAX) << 16 | 1U << 8 | MIN(line_of(cache), UINT8_MAX);
}

/* The code for the most ways that are no more than the cache has. */
static uint32_t code_of_ways(const struct cache *cache)
{
	static const uint32_t ways_by_code[] = {
		[1] = 1,  [2] = 2,    [3] = 3,    [4] = 4,    [5] = 6,    [6] = 8,
		[8] = 16, [0xa] = 32, [0xb] = 48, [0xc] = 64, [0xd] = 96, [0xe] = 128
	};
	uint32_t best = 1;

	for (uint32_t code = 1; code < ARRAY_SIZE(ways_by_code); code++)
		if (ways_by_code[code] && ways_by_code[code] <= ways_of(cache))
			best = code;
	return best;
}

/* Its size is in units of 1 << @unit_shift bytes, and starts at @size_bit. */
static uint32_t describe_outer(const struct cache *cache, unsigned int unit_shift,
			       unsigned int size_bit)
{
	if (!cache)
		return 0;

	const uint64_t size = MIN(cache->size >> unit_shift, UINT32_MAX >> size_bit);

	return (uint32_t)size << size_bit | code_of_ways(cache) << 12 |
	       MIN(line_of(cache), UINT8_MAX);
}

static void add_intel_leaf(const struct asked_cpu *asked, uint32_t leaf, uint32_t subleaf,
			   struct cpuid_registers *answer)
{
	if (leaf == LEAF_CACHES)
		add_cache(asked, subleaf, answer);
	else if (leaf == LEAF_TOPOLOGY_V2)
		add_intel_level(asked, has_several_dies(asked->topology), subleaf, answer);
	else if (leaf == LEAF_OUTER_CACHES)
		answer->ecx = describe_outer(find_cache(asked, 2, CACHE_UNIFIED), 10, 16);
}

static void add_amd_leaf(const struct asked_cpu *asked, uint32_t leaf, uint32_t subleaf,
			 struct cpuid_registers *answer)
{
	const uint32_t one_line_per_tag = 1 << 8;

	switch (leaf) {
	case LEAF_L1_CACHES:
		answer->ecx = describe_l1(find_cache(asked, 1, CACHE_DATA));
		answer->edx = describe_l1(find_cache(asked, 1, CACHE_INSTRUCTION));
		break;
	case LEAF_OUTER_CACHES:
		answer->ecx = describe_outer(find_cache(asked, 2, CACHE_UNIFIED), 10, 16);
		answer->edx = describe_outer(find_cache(asked, 3, CACHE_UNIFIED), 19, 18);
		if (answer->ecx)
			answer->ecx |= one_line_per_tag;
		if (answer->edx)
			answer->edx |= one_line_per_tag;
		break;
	case LEAF_SIZES:
		answer->ecx = less_one(cpus_sharing(asked, LEVEL_SOCKET), 12) |
			      MIN(asked->model->apic.socket_shift, 15U) << 12;
		break;
	case LEAF_AMD_CACHES:
		add_cache(asked, subleaf, answer);
		break;
	case LEAF_AMD_IDS:
		add_amd_ids(asked, answer);
		break;
	case LEAF_AMD_TOPOLOGY:
		add_amd_level(asked, subleaf, answer);
		break;
	default:
		break;
	}
}

void cpuid_add_topology(const struct machine *machine, int cpu, uint32_t leaf, uint32_t subleaf,
			struct cpuid_registers *answer)
{
	const struct asked_cpu asked = { .topology = &machine->topology,
					 .model = machine->cpuid_model,
					 .cpu = cpu,
					 .apic_id = machine->cpuid_model->apic.ids[cpu] };

	if (leaf == LEAF_SIGNATURE)
		add_signature(&asked, answer);
	else if (leaf == LEAF_TOPOLOGY)
		add_intel_level(&asked, false, subleaf, answer);
	else if (asked.model->is_like_amd)
		add_amd_leaf(&asked, leaf, subleaf, answer);
	else
		add_intel_leaf(&asked, leaf, subleaf, answer);
}
