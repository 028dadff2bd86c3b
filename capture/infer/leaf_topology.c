#include "capture/infer/leaf_topology.h"

#include <inttypes.h>

#include "capture/cpu_tree.h"
#include "emu/machine/cpuid_flags.h"

enum {
	MOST_LEVELS = 8,
	MAX_SHIFT = 31,
};

struct leaf_cache {
	char name[4]; /* As lscpu has it, or "" after the CPU's last. */
	uint64_t size;
	uint32_t line;
	uint32_t ways; /* 0 if it is not known. */
	unsigned int shift;
};

/* What one CPU says of itself. */
struct leaf_place {
	uint32_t apic_id;
	unsigned int core_shift;
	unsigned int die_shift; /* 0 if a socket is one die. */
	unsigned int socket_shift;
	uint32_t threads; /* In its core and its socket. */
	uint32_t cpus;
	struct leaf_cache caches[MAX_SUMMARY_CACHES];
};

static unsigned int shift_for(uint32_t count)
{
	unsigned int shift = 0;

	while (shift < MAX_SHIFT && 1U << shift < count)
		shift++;
	return shift;
}

static bool has_levels(const struct cpuid_leaves *leaves, uint32_t leaf)
{
	return cpuid_field(cpuid_leaves_get(leaves, leaf, 0).ebx, 0, 15) != 0;
}

uint32_t leaves_apic_id(const struct cpuid_leaves *leaves)
{
	if (has_levels(leaves, LEAF_TOPOLOGY))
		return cpuid_leaves_get(leaves, LEAF_TOPOLOGY, 0).edx;
	if (cpuid_leaves_get(leaves, LEAF_AMD_IDS, 0).eax)
		return cpuid_leaves_get(leaves, LEAF_AMD_IDS, 0).eax;
	return cpuid_leaves_get(leaves, LEAF_SIGNATURE, 0).ebx >> 24;
}

static void read_levels(const struct cpuid_leaves *leaves, uint32_t leaf, struct leaf_place *place)
{
	for (uint32_t subleaf = 0; subleaf < MOST_LEVELS; subleaf++) {
		const struct cpuid_registers level = cpuid_leaves_get(leaves, leaf, subleaf);
		const uint32_t kind = cpuid_field(level.ecx, 8, 15);

		if (kind == TOPOLOGY_END)
			break;
		if (kind == TOPOLOGY_DIE)
			place->die_shift = place->socket_shift;
		place->socket_shift = cpuid_field(level.eax, 0, 4);
		place->cpus = cpuid_field(level.ebx, 0, 15);
		if (kind == TOPOLOGY_THREAD) {
			place->core_shift = place->socket_shift;
			place->threads = place->cpus;
		}
	}
}

static void read_amd_counts(const struct cpuid_leaves *leaves, struct leaf_place *place)
{
	const uint32_t sizes = cpuid_leaves_get(leaves, LEAF_SIZES, 0).ecx;

	place->cpus = cpuid_field(sizes, 0, 7) + 1;
	place->socket_shift = MAX(cpuid_field(sizes, 12, 15), shift_for(place->cpus));
	place->threads = cpuid_field(cpuid_leaves_get(leaves, LEAF_AMD_IDS, 0).ebx, 8, 15) + 1;
	place->core_shift = shift_for(place->threads);
}

static void read_intel_counts(const struct cpuid_leaves *leaves, struct leaf_place *place)
{
	const uint32_t cores =
		cpuid_field(cpuid_leaves_get(leaves, LEAF_CACHES, 0).eax, 26, 31) + 1;

	if (cpuid_flags_has(leaves, "ht"))
		place->cpus = cpuid_field(cpuid_leaves_get(leaves, LEAF_SIGNATURE, 0).ebx, 16, 23);
	place->socket_shift = shift_for(place->cpus);
	place->threads = MAX(place->cpus / cores, 1);
	place->core_shift = shift_for(place->threads);
}

static void read_caches(const struct cpuid_leaves *leaves, uint32_t leaf, struct leaf_place *place)
{
	static const char letters[] = { [1] = 'd', [2] = 'i', [3] = '\0' };

	for (uint32_t index = 0; index < MAX_SUMMARY_CACHES; index++) {
		const struct cpuid_registers answer = cpuid_leaves_get(leaves, leaf, index);
		const uint32_t type = cpuid_field(answer.eax, 0, 4);
		const uint32_t level = cpuid_field(answer.eax, 5, 7);
		struct leaf_cache *cache = &place->caches[index];

		if (type == 0 || type >= ARRAY_SIZE(letters) || level == 0)
			break;
		*cache = (struct leaf_cache){
			.name = { 'L', (char)('0' + level), letters[type] },
			.line = cpuid_field(answer.ebx, 0, 11) + 1,
			.ways = cpuid_field(answer.ebx, 22, 31) + 1,
			.shift = shift_for(cpuid_field(answer.eax, 14, 25) + 1),
		};
		cache->size = (uint64_t)cache->line * cache->ways *
			      (cpuid_field(answer.ebx, 12, 21) + 1) * (answer.ecx + UINT64_C(1));
	}
}

/* Before family 0x15, AMD's cores have their own caches, but for the L3 of a socket. */
static void read_old_amd_caches(const struct cpuid_leaves *leaves, struct leaf_place *place)
{
	const struct cpuid_registers inner = cpuid_leaves_get(leaves, LEAF_L1_CACHES, 0);
	const struct cpuid_registers outer = cpuid_leaves_get(leaves, LEAF_OUTER_CACHES, 0);
	const struct leaf_cache caches[] = {
		{ "L1d", (uint64_t)(inner.ecx >> 24) << 10, cpuid_field(inner.ecx, 0, 7),
		  cpuid_field(inner.ecx, 16, 23), place->core_shift },
		{ "L1i", (uint64_t)(inner.edx >> 24) << 10, cpuid_field(inner.edx, 0, 7),
		  cpuid_field(inner.edx, 16, 23), place->core_shift },
		{ "L2", (uint64_t)(outer.ecx >> 16) << 10, cpuid_field(outer.ecx, 0, 7), 0,
		  place->core_shift },
		{ "L3", (uint64_t)(outer.edx >> 18) << 19, cpuid_field(outer.edx, 0, 7), 0,
		  place->socket_shift },
	};

	for (size_t i = 0; i < ARRAY_SIZE(caches) && caches[i].size; i++)
		place->caches[i] = caches[i];
}

static struct leaf_place read_place(const struct cpuid_leaves *leaves, bool is_like_amd)
{
	struct leaf_place place = { .apic_id = leaves_apic_id(leaves), .threads = 1, .cpus = 1 };

	if (has_levels(leaves, LEAF_TOPOLOGY_V2))
		read_levels(leaves, LEAF_TOPOLOGY_V2, &place);
	else if (has_levels(leaves, LEAF_TOPOLOGY))
		read_levels(leaves, LEAF_TOPOLOGY, &place);
	else if (is_like_amd)
		read_amd_counts(leaves, &place);
	else
		read_intel_counts(leaves, &place);
	read_caches(leaves, is_like_amd ? LEAF_AMD_CACHES : LEAF_CACHES, &place);
	if (is_like_amd && !place.caches[0].size)
		read_old_amd_caches(leaves, &place);
	return place;
}

/* The dump of every CPU. */

struct place_table {
	struct dump *dump;
	const struct cpuset *cpus;
	struct leaf_place *places; /* These two are by CPU. */
	int64_t *keys;
};

static unsigned int shift_of(const struct leaf_place *place, enum level level)
{
	if (level == LEVEL_CORE)
		return place->core_shift;
	if (level == LEVEL_DIE)
		return place->die_shift;
	return place->socket_shift;
}

static void put_level(const struct place_table *table, enum level level)
{
	struct cpuset rest = *table->cpus;
	struct cpuset group;

	CPUSET_EACH(cpu, table->cpus)
		table->keys[cpu] =
			table->places[cpu].apic_id >> shift_of(&table->places[cpu], level);
	for (int first; (first = cpus_next_group(&rest, table->keys, &group)) >= 0;) {
		const struct leaf_place *place = &table->places[first];
		uint32_t id = place->apic_id;

		/* Cores and dies are numbered within their socket. */
		if (level != LEVEL_SOCKET)
			id &= (uint32_t)BIT(place->socket_shift) - 1;
		cpu_tree_put_group(table->dump, level, &group,
				   (int)(id >> shift_of(place, level) & INT32_MAX));
	}
}

static void put_cache_number(struct dump *dump, const struct cpuset *cpus, int index,
			     const char *name, uint32_t number)
{
	AUTO_FREE char *path = xasprintf("cache/index%d/%s", index, name);
	AUTO_FREE char *value = xasprintf("%" PRIu32, number);

	cpu_tree_put_each(dump, cpus, path, value);
}

static void put_cache(const struct place_table *table, int index)
{
	struct cpuset rest = { 0 };
	struct cpuset group;

	CPUSET_EACH(cpu, table->cpus) {
		const struct leaf_cache *cache = &table->places[cpu].caches[index];

		table->keys[cpu] = table->places[cpu].apic_id >> cache->shift << cache->shift;
		if (cache->size)
			cpuset_add(&rest, cpu);
	}
	for (int first; (first = cpus_next_group(&rest, table->keys, &group)) >= 0;) {
		const struct leaf_place *place = &table->places[first];
		const struct leaf_cache *cache = &place->caches[index];

		cpu_tree_put_cache(table->dump, &group, index, cache->name, cache->size >> 10);
		put_cache_number(table->dump, &group, index, "coherency_line_size", cache->line);
		put_cache_number(table->dump, &group, index, "id",
				 (uint32_t)(table->keys[first] >> cache->shift));
		if (cache->ways)
			put_cache_number(table->dump, &group, index, "ways_of_associativity",
					 cache->ways);
	}
}

static void put_all_cpus(struct dump *dump, bool is_like_amd)
{
	const size_t count = (size_t)cpuset_last(&dump->leaves->cpus) + 1;
	AUTO_FREE struct leaf_place *places = xcalloc(count, sizeof(*places));
	AUTO_FREE int64_t *keys = xcalloc(count, sizeof(*keys));
	const struct place_table table = { dump, &dump->leaves->cpus, places, keys };

	CPUSET_EACH(cpu, table.cpus)
		places[cpu] = read_place(&dump->leaves->by_cpu[cpu], is_like_amd);
	cpu_tree_put_list(dump, table.cpus, CPU_PATH "/present");
	cpu_tree_put_list(dump, table.cpus, CPU_PATH "/online");
	put_level(&table, LEVEL_CORE);
	if (places[count - 1].die_shift)
		put_level(&table, LEVEL_DIE);
	put_level(&table, LEVEL_SOCKET);
	for (int index = 0; index < MAX_SUMMARY_CACHES; index++)
		put_cache(&table, index);
	dump->topology_is_partial = true;
	dump_note(dump, "inferred: the cores, sockets and caches, from CPUID");
}

/* The dump of one CPU gives the counts of its socket, as lscpu would. */

static void offer_count(struct dump *dump, enum summary_field field, uint32_t count)
{
	summary_offer(&dump->summary, field, arena_printf(&dump->tree->arena, "%" PRIu32, count));
}

static void summarise_socket(struct dump *dump, const struct leaf_place *place)
{
	struct cpu_summary *summary = &dump->summary;
	const uint32_t cpus = MIN(MAX(place->cpus, 1), MAX_CPUS);
	const uint32_t threads = MIN(MAX(place->threads, 1), cpus);

	offer_count(dump, SUMMARY_CPUS, cpus);
	offer_count(dump, SUMMARY_THREADS, threads);
	offer_count(dump, SUMMARY_CORES, (cpus + threads - 1) / threads);
	offer_count(dump, SUMMARY_SOCKETS, 1);
	for (size_t i = 0; i < MAX_SUMMARY_CACHES && place->caches[i].size; i++) {
		const struct leaf_cache *cache = &place->caches[i];
		const uint64_t sharing =
			BIT(cache->shift - MIN(cache->shift, place->core_shift)) * threads;

		summary->caches[i] = (struct summary_cache){
			.name = arena_strdup(&dump->tree->arena, cache->name),
			.kib = cache->size >> 10,
			.instances = (int)((cpus + sharing - 1) / sharing),
		};
		summary->cache_count = (int)i + 1;
	}
	dump_note(
		dump,
		"guessed: one socket of like cores, since CPUID is shown for some CPUs only; 'cpuid -r' shows all");
}

/* A paste may have been cut short, or to its first CPU. */
static bool has_each_cpu(const struct dump *dump, const struct leaf_place *first)
{
	const int shown = cpuset_count(&dump->leaves->cpus);
	const int said = summary_count(&dump->summary, 0, SUMMARY_CPUS);

	CPUSET_EACH(cpu, &dump->leaves->cpus)
		if (dump->leaves->by_cpu[cpu].n < dump_first_leaves(dump)->n / 2)
			return false;
	if (said)
		return shown == said;
	return shown > 1 || (shown == 1 && first->cpus <= 1);
}

bool infer_topology_from_leaves(struct dump *dump, bool is_like_amd)
{
	const struct leaf_place first = read_place(dump_first_leaves(dump), is_like_amd);
	const bool is_whole = has_each_cpu(dump, &first);

	if (dump_find(dump, CPU_PATH))
		return is_whole;
	if (is_whole)
		put_all_cpus(dump, is_like_amd);
	else if (!dump->summary.values[0][SUMMARY_CPUS] && !dump_find(dump, CPUINFO_PATH))
		summarise_socket(dump, &first);
	return is_whole;
}
