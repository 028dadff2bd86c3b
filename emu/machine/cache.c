#include "emu/machine/cache.h"

#include "base/text.h"
#include "emu/machine/keys.h"
#include "emu/profile/value.h"

enum {
	UNIFIED,
	DATA,
	INSTRUCTION
};

/* As sysfs spells them. */
static const char *const cache_types[] = { "Unified", "Data", "Instruction", NULL };

/* Ids count up through all the caches of one level and type. */
static void number_cache(struct topology *topology)
{
	struct cache *cache = &topology->caches.at[topology->caches.n - 1];
	int first = 0;

	for (const struct cache *other = topology->caches.at; other < cache; other++)
		if (other->level == cache->level && other->type == cache->type)
			first += other->groups.count;
	for (int group = 0; group < cache->groups.count; group++)
		cache->groups.ids[group] = first + group;
}

static void add_default_caches(struct topology *topology, struct arena *arena)
{
	const struct cache defaults[] = {
		{ .level = 1, .type = cache_types[DATA], .size = 32 << 10, .line = 64, .ways = 8 },
		{ .level = 1,
		  .type = cache_types[INSTRUCTION],
		  .size = 32 << 10,
		  .line = 64,
		  .ways = 8 },
		{ .level = 2,
		  .type = cache_types[UNIFIED],
		  .size = 1 << 20,
		  .line = 64,
		  .ways = 16 },
		{ .level = 3,
		  .type = cache_types[UNIFIED],
		  .size = 16 << 20,
		  .line = 64,
		  .ways = 16 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++) {
		struct cache *cache = ARENA_PUSH(arena, &topology->caches, defaults[i]);
		const enum level shared_by = cache->level == 3 ? LEVEL_SOCKET : LEVEL_CORE;

		partition_copy(&cache->groups, &topology->levels[shared_by], &topology->present,
			       arena, topology->cpu_limit);
	}
}

static int read_sharing(const struct section *section, const struct topology *topology,
			struct arena *arena, struct cpu_partition *ret, struct error *err)
{
	const struct entry *shared = section_get(section, "shared");
	const enum level level = shared ? level_by_name(shared->value) : LEVEL_CORE;
	struct cpuset cpus = topology->present;
	int r = value_cpus(section_get(section, "cpus"), &topology->present, &cpus, err);

	if (r < 0)
		return r;
	cpuset_intersect(&cpus, &topology->present);
	if (level != LEVELS && level != LEVEL_CACHE) {
		partition_copy(ret, &topology->levels[level], &cpus, arena, topology->cpu_limit);
		return 0;
	}

	AUTO_VEC struct numbers of = { 0 };

	r = partition_parse(shared, &of, err);
	if (r < 0)
		return r;

	const struct cpu_partition listed = { .of = partition_map_of(&of, arena,
								     topology->cpu_limit) };

	partition_copy(ret, &listed, &cpus, arena, topology->cpu_limit);
	return 0;
}

static int read_cache(const struct section *section, struct topology *topology, struct arena *arena,
		      struct error *err)
{
	const struct entry *id = section_get(section, "id");
	struct cache cache = { .where = section->where, .line = -1, .ways = -1 };
	int type = UNIFIED;

	if (topology->caches.n == MAX_CACHES)
		return error_at(err, section->where, -E2BIG, "more caches than the limit of %d",
				MAX_CACHES);
	if (!section_get(section, "level"))
		return error_at(err, section->where, -EINVAL,
				"[cache %.80s] lacks its level; add 'level = 1', say",
				section->name);

	const struct key_reader reader = {
		.section = section, .object = &cache, .arena = arena, .err = err
	};
	int r = keys_read(cache_keys, &reader);

	if (r < 0)
		return r;
	r = value_choice(section_get(section, "type"), cache_types, &type, err);
	if (r < 0)
		return r;
	r = read_sharing(section, topology, arena, &cache.groups, err);
	if (r < 0)
		return r;
	r = files_build(&section->files, arena, &cache.files, err);
	if (r < 0)
		return r;
	cache.type = cache_types[type];
	cache.groups.hidden = id && strcaseeq(id->value, "none");
	ARENA_PUSH(arena, &topology->caches, cache);
	number_cache(topology);
	if (cache.groups.hidden)
		return 0;
	return partition_read_ids(&cache.groups, id, arena, err);
}

/* Each CPU's highest cache; where it has none, its socket stands in. */
static void find_last_level(struct topology *topology, struct arena *arena)
{
	int32_t *of = partition_new_map(arena, topology->cpu_limit);

	CPUSET_EACH(cpu, &topology->present) {
		const struct cpu_partition *last = &topology->levels[LEVEL_SOCKET];
		int level = 0;

		VEC_EACH(cache, &topology->caches)
			if (cache->groups.of[cpu] >= 0 && cache->level >= level) {
				level = cache->level;
				last = &cache->groups;
			}
		of[cpu] = partition_leader(last, last->of[cpu]);
	}
	topology->levels[LEVEL_CACHE].of = of;
	partition_finish(&topology->levels[LEVEL_CACHE], arena, topology->cpu_limit);
}

int caches_build(const struct document *document, struct arena *arena, struct topology *topology,
		 struct error *err)
{
	static const char *const words[] = { "default", "none", NULL };
	const struct section *levels = document_find(document, SECTION_TOPOLOGY, "");
	int none = 0;
	int r = value_choice(section_get(levels, "caches"), words, &none, err);

	if (r < 0)
		return r;
	VEC_EACH(section, &document->sections) {
		if ((*section)->kind != SECTION_CACHE || (*section)->removed)
			continue;
		r = read_cache(*section, topology, arena, err);
		if (r < 0)
			return r;
	}
	if (!topology->caches.n && !none)
		add_default_caches(topology, arena);
	find_last_level(topology, arena);
	return 0;
}
