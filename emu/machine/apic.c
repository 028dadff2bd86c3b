#include "emu/machine/apic.h"

#include <string.h>

enum {
	MAX_SHIFT = 31, /* CPUID's fields for a shift have five bits. */
	/* With these limits, an id that is made from the two fits in 32 bits. */
	MAX_SOCKET_ID = 0xff,
	MAX_CORE_ID = 0x3ff,
};

struct numbered_cpu {
	uint32_t id;
	int cpu;
};

DEFINE_VEC(numbered_cpus, struct numbered_cpu);

static unsigned int bits_for(uint32_t highest)
{
	if (highest == 0)
		return 0;
	return MIN(32 - (unsigned int)__builtin_clz(highest), MAX_SHIFT);
}

/* How far an id must be shifted to be the same for all the CPUs of each group. */
static unsigned int least_shift(const struct topology *topology, const uint32_t *ids,
				const struct cpu_partition *groups)
{
	uint32_t differing = 0;

	CPUSET_EACH(cpu, &topology->present)
		if (groups->of[cpu] >= 0)
			differing |= ids[cpu] ^ ids[partition_leader(groups, groups->of[cpu])];
	return bits_for(differing);
}

static int compare_ids(const void *a, const void *b)
{
	const struct numbered_cpu *left = a;
	const struct numbered_cpu *right = b;

	return (left->id > right->id) - (left->id < right->id);
}

/* Whether the shifted ids tell the groups apart, from each other and from the CPUs in none. */
static bool shift_separates(const struct numbered_cpus *sorted, const struct cpu_partition *groups,
			    unsigned int shift)
{
	for (size_t i = 1; i < sorted->n; i++) {
		const struct numbered_cpu *a = &sorted->at[i - 1];
		const struct numbered_cpu *b = &sorted->at[i];

		if (a->id >> shift == b->id >> shift && groups->of[a->cpu] != groups->of[b->cpu])
			return false;
	}
	return true;
}

/* On the heap. */
static struct numbered_cpus sort_by_id(const struct topology *topology, const uint32_t *ids)
{
	struct numbered_cpus sorted = { 0 };

	CPUSET_EACH(cpu, &topology->present)
		VEC_PUSH(&sorted, (struct numbered_cpu){ .id = ids[cpu], .cpu = cpu });
	VEC_SORT(&sorted, compare_ids);
	return sorted;
}

static bool ids_fit(const struct topology *topology, const uint32_t *ids)
{
	static const enum level levels[] = { LEVEL_THREAD, LEVEL_CORE, LEVEL_DIE, LEVEL_SOCKET };
	AUTO_VEC struct numbered_cpus sorted = sort_by_id(topology, ids);

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		const struct cpu_partition *groups = &topology->levels[levels[i]];

		if (!shift_separates(&sorted, groups, least_shift(topology, ids, groups)))
			return false;
	}
	VEC_EACH(cache, &topology->caches)
		if (!shift_separates(&sorted, &cache->groups,
				     least_shift(topology, ids, &cache->groups)))
			return false;
	return true;
}

/* Linux takes the ids that sysfs shows from the APIC id, so this undoes what it does. */
static bool join_sysfs_ids(const struct topology *topology, uint32_t *ids)
{
	const struct cpu_partition *cores = &topology->levels[LEVEL_CORE];
	uint32_t threads = 0;
	uint32_t core_ids = 0;

	for (int core = 0; core < cores->count; core++) {
		threads |= (uint32_t)(cores->start[core + 1] - cores->start[core] - 1);
		core_ids |= (uint32_t)cores->ids[core];
	}
	if (core_ids > MAX_CORE_ID)
		return false;
	for (int core = 0; core < cores->count; core++) {
		for (int i = cores->start[core]; i < cores->start[core + 1]; i++) {
			const int cpu = cores->cpus[i];
			const uint32_t socket = (uint32_t)topology_id(topology, LEVEL_SOCKET, cpu);
			const uint32_t core_id = (uint32_t)cores->ids[core];

			if (socket > MAX_SOCKET_ID)
				return false;
			ids[cpu] = (socket << bits_for(core_ids) | core_id) << bits_for(threads) |
				   (uint32_t)(i - cores->start[core]);
		}
	}
	return true;
}

/* Gives each id one more field: the place of the CPU's group in the larger one that holds it. */
static void append_field(const struct topology *topology, const struct cpu_partition *outer,
			 const struct cpu_partition *inner, uint32_t *ids)
{
	AUTO_FREE uint32_t *used = xcalloc((size_t)outer->count, sizeof(*used));
	AUTO_FREE uint32_t *places = xcalloc((size_t)inner->count, sizeof(*places));
	AUTO_FREE uint32_t *outer_ids = xcalloc((size_t)inner->count, sizeof(*outer_ids));
	uint32_t highest = 0;

	for (int group = 0; group < inner->count; group++) {
		const int leader = partition_leader(inner, group);

		outer_ids[group] = ids[leader];
		places[group] = used[outer->of[leader]]++;
		highest = MAX(highest, places[group]);
	}
	CPUSET_EACH(cpu, &topology->present)
		ids[cpu] = outer_ids[inner->of[cpu]] << bits_for(highest) | places[inner->of[cpu]];
}

static void nest_levels(const struct topology *topology, uint32_t *ids)
{
	enum level order[] = { LEVEL_MACHINE, LEVEL_SOCKET, LEVEL_DIE,   LEVEL_CACHE,
			       LEVEL_CLUSTER, LEVEL_CORE,   LEVEL_THREAD };

	/* A die may hold several last-level caches, or share one with other dies. */
	if (topology->levels[LEVEL_CACHE].count < topology->levels[LEVEL_DIE].count) {
		order[2] = LEVEL_CACHE;
		order[3] = LEVEL_DIE;
	}
	memset(ids, 0, (size_t)topology->cpu_limit * sizeof(*ids));
	for (size_t i = 1; i < ARRAY_SIZE(order); i++)
		append_field(topology, &topology->levels[order[i - 1]], &topology->levels[order[i]],
			     ids);
}

/* Whether bits @shift up to @end of each id are the id that sysfs shows for @level. */
static bool shift_gives_sysfs_ids(const struct topology *topology, const uint32_t *ids,
				  enum level level, unsigned int shift, unsigned int end)
{
	CPUSET_EACH(cpu, &topology->present)
		if ((ids[cpu] & (BIT(end) - 1)) >> shift !=
		    (uint64_t)topology_id(topology, level, cpu))
			return false;
	return true;
}

/* Real CPUs leave room for cores and threads that they lack, so the least shift may be too small.
 */
static unsigned int find_shift(const struct topology *topology, const uint32_t *ids,
			       enum level level, unsigned int end)
{
	const unsigned int least = least_shift(topology, ids, &topology->levels[level]);

	for (unsigned int shift = least; shift <= MIN(end, MAX_SHIFT); shift++)
		if (shift_gives_sysfs_ids(topology, ids, level, shift, end))
			return shift;
	return least;
}

/*
 * Tools take a shifted id as a cache's own. So where a hybrid's types of core have different caches
 * of one level, those get the same shift if they can, and no two caches get the same id.
 */
static void find_cache_shifts(const struct topology *topology, const uint32_t *ids,
			      unsigned int *shifts)
{
	const struct cache *caches = topology->caches.at;
	AUTO_VEC struct numbered_cpus sorted = sort_by_id(topology, ids);

	for (size_t i = 0; i < topology->caches.n; i++)
		shifts[i] = least_shift(topology, ids, &caches[i].groups);
	for (size_t i = 0; i < topology->caches.n; i++)
		for (size_t other = 0; other < topology->caches.n; other++)
			if (caches[other].level == caches[i].level && shifts[other] > shifts[i] &&
			    shift_separates(&sorted, &caches[i].groups, shifts[other]))
				shifts[i] = shifts[other];
}

struct apic_layout apic_layout_build(const struct topology *topology, const uint32_t *given,
				     struct arena *arena)
{
	uint32_t *ids = arena_alloc(arena, (size_t)topology->cpu_limit, sizeof(*ids));
	struct apic_layout layout = {
		.ids = ids,
		.cache_shifts = arena_alloc(arena, topology->caches.n, sizeof(unsigned int)),
		.keeps_given_ids = given && ids_fit(topology, given),
	};

	if (layout.keeps_given_ids)
		memcpy(ids, given, (size_t)topology->cpu_limit * sizeof(*ids));
	else if (!join_sysfs_ids(topology, ids) || !ids_fit(topology, ids))
		nest_levels(topology, ids);

	layout.socket_shift = find_shift(topology, ids, LEVEL_SOCKET, MAX_SHIFT + 1);
	layout.core_shift = find_shift(topology, ids, LEVEL_CORE, layout.socket_shift);
	layout.last_cache_shift = least_shift(topology, ids, &topology->levels[LEVEL_CACHE]);
	layout.die_shift = least_shift(topology, ids, &topology->levels[LEVEL_DIE]);
	layout.die_shift = MAX(layout.die_shift, layout.core_shift);
	find_cache_shifts(topology, ids, layout.cache_shifts);
	return layout;
}
