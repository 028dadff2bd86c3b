#include "fs/render/cpus.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "emu/machine/cpuinfo.h"
#include "fs/render/cpufreq.h"
#include "fs/render/deferred.h"
#include "fs/render/given_files.h"
#include "fs/render/numa.h"

enum {
	USUAL_KERNEL_MAX = 8191,
	NAME_ROOM = 64,
	FEW = 8
};

/*
 * The CPUs that share a core, cache or socket are printed once for all of them. Otherwise the work
 * would grow with the square of their number.
 */
struct printed_cpus {
	const char *mask; /* These two are a file's data in the tree. */
	const char *list;
};

/* It lives in the tree's arena, since a lazy tree needs it later. */
struct cpu_renderer {
	const struct topology *topology;
	struct printed_cpus *levels[LEVELS];
	struct printed_cpus **caches;
	struct cpu_place place;
	struct placeholders placeholders; /* For the CPU in @place. */
	struct deferral *topology_directories;
	struct deferral *cache_directories;
	bool may_defer_caches;
};

static void share_text(struct renderer *renderer, struct tree_node *directory, const char *name,
		       const char *text)
{
	const struct tree_node original = { .data = text, .size = (uint32_t)strlen(text) };

	renderer_copy(renderer, directory, name, &original);
}

static void render_sharing_cpus(struct renderer *renderer, struct tree_node *directory,
				const char *mask, const char *list,
				const struct cpu_partition *groups, int cpu,
				struct printed_cpus **printed_by_group)
{
	if (!*printed_by_group)
		*printed_by_group = arena_alloc(&renderer->tree->arena, (size_t)groups->count,
						sizeof(**printed_by_group));

	struct printed_cpus *printed = &(*printed_by_group)[groups->of[cpu]];
	struct cpuset cpus;

	if (printed->mask) {
		share_text(renderer, directory, mask, printed->mask);
		share_text(renderer, directory, list, printed->list);
		return;
	}
	partition_cpus(groups, groups->of[cpu], &renderer->state->online, &cpus);

	const struct tree_node *mask_file = renderer_mask(renderer, directory, mask, &cpus);
	const struct tree_node *list_file = renderer_list(renderer, directory, list, &cpus);

	if (mask_file && list_file)
		*printed =
			(struct printed_cpus){ .mask = mask_file->data, .list = list_file->data };
}

/* @directory is a CPU's own. */
static int cpu_of(const struct tree_node *directory)
{
	return (int)strtol(directory->name + strlen("cpu"), NULL, 10);
}

static void render_topology(struct renderer *renderer, struct tree_node *directory, void *context)
{
	struct cpu_renderer *c = context;
	const int cpu = cpu_of(directory->parent);

	for (enum level level = 0; level < LEVELS; level++) {
		const struct level_files *files = &level_files[level];
		const struct cpu_partition *groups = &c->topology->levels[level];

		if (!files->id || groups->hidden)
			continue;
		renderer_number(renderer, directory, files->id, groups->ids[groups->of[cpu]]);
		for (size_t i = 0; i < ARRAY_SIZE(files->masks) && files->masks[i]; i++) {
			char list[NAME_ROOM];

			stpcpy(stpcpy(list, files->masks[i]), "_list");
			render_sharing_cpus(renderer, directory, files->masks[i], list, groups, cpu,
					    &c->levels[level]);
		}
	}
}

static void describe_cache(struct renderer *renderer, struct tree_node *directory,
			   const struct cache *cache)
{
	renderer_number(renderer, directory, "level", cache->level);
	renderer_text(renderer, directory, "type", cache->type);
	if (cache->size)
		renderer_line(renderer, directory, "size", "%" PRIu64 "K", cache->size >> 10);
	if (cache->line >= 0)
		renderer_number(renderer, directory, "coherency_line_size", cache->line);
	if (cache->ways >= 0)
		renderer_number(renderer, directory, "ways_of_associativity", cache->ways);
	if (cache->size && cache->line > 0 && cache->ways > 0)
		renderer_number(
			renderer, directory, "number_of_sets",
			(int64_t)(cache->size / (uint64_t)cache->line / (uint64_t)cache->ways));
}

static void render_caches(struct renderer *renderer, struct tree_node *caches, void *context)
{
	struct cpu_renderer *c = context;
	const int cpu = cpu_of(caches->parent);
	int index = 0;

	c->place.cpu = cpu;
	for (size_t i = 0; i < c->topology->caches.n; i++) {
		const struct cache *cache = &c->topology->caches.at[i];
		struct placeholders placeholders = c->placeholders;
		char name[NAME_ROOM];

		if (cache->groups.of[cpu] < 0)
			continue;
		snprintf(name, sizeof(name), "index%d", index++);
		if (cache->where.file)
			renderer->where = cache->where;

		struct tree_node *directory = renderer_directory(renderer, caches, name);

		describe_cache(renderer, directory, cache);
		if (!cache->groups.hidden)
			renderer_number(renderer, directory, "id",
					cache->groups.ids[cache->groups.of[cpu]]);
		render_sharing_cpus(renderer, directory, "shared_cpu_map", "shared_cpu_list",
				    &cache->groups, cpu, &c->caches[i]);
		placeholders.turn = (size_t)cache->groups.of[cpu];
		render_given_files(renderer, directory, &cache->files, &placeholders);
	}
}

static bool has_a_cache(const struct topology *topology, int cpu)
{
	VEC_EACH(cache, &topology->caches)
		if (cache->groups.of[cpu] >= 0)
			return true;
	return false;
}

/* Nothing can go wrong with a few caches that have a few short, plain files each. */
static bool caches_cannot_fail(const struct topology *topology)
{
	if (topology->caches.n > FEW)
		return false;
	VEC_EACH(cache, &topology->caches) {
		if (cache->files.n > FEW)
			return false;
		VEC_EACH(file, &cache->files)
			if (file->kind != FILE_BYTES || file->size > NAME_ROOM ||
			    strchr(file->path, '/'))
				return false;
	}
	return true;
}

static void remove_child(struct tree_node *directory, const char *name)
{
	struct tree_node *child = tree_child(directory, name);

	if (child)
		tree_remove(child);
}

static void render_cpu(struct renderer *renderer, struct cpu_renderer *c,
		       struct tree_node *directory, int cpu)
{
	const bool online = cpuset_has(&renderer->state->online, cpu);
	struct placeholders placeholders = c->placeholders;

	renderer_knob(renderer_text(renderer, directory, "online", online ? "1" : "0"), 0644,
		      KNOB_CPU_ONLINE, cpu);
	if (online)
		render_deferred(renderer, c->topology_directories,
				renderer_directory(renderer, directory, "topology"));
	if (online && has_a_cache(c->topology, cpu)) {
		struct tree_node *caches = renderer_directory(renderer, directory, "cache");

		if (c->may_defer_caches)
			render_deferred(renderer, c->cache_directories, caches);
		else if (caches)
			render_caches(renderer, caches, c);
	}
	c->place.cpu = cpu;
	VEC_EACH(class, &c->topology->classes) {
		if (cpuset_has(&class->cpus, cpu)) {
			placeholders.turn = (size_t) class->turn[cpu];
			render_given_files(renderer, directory, &class->files, &placeholders);
		}
	}

	/* The kernel takes these away with the CPU, whatever the profile put in them. */
	if (!online) {
		remove_child(directory, "topology");
		remove_child(directory, "cache");
	}
}

/* The later steps of the rendering pass over a CPU that is deferred, so this does their part. */
static void render_whole_cpu(struct renderer *renderer, struct tree_node *directory, void *context)
{
	const int cpu = cpu_of(directory);

	render_cpu(renderer, context, directory, cpu);
	render_link_to_node(renderer, directory, cpu);
	render_cpufreq_of(renderer, directory, cpu);
}

bool cpus_are_alike(const struct topology *topology, int a, int b)
{
	VEC_EACH(class, &topology->classes)
		if (cpuset_has(&class->cpus, a) != cpuset_has(&class->cpus, b))
			return false;
	VEC_EACH(cache, &topology->caches)
		if ((cache->groups.of[a] < 0) != (cache->groups.of[b] < 0))
			return false;
	return topology->levels[LEVEL_NODE].of[a] == topology->levels[LEVEL_NODE].of[b];
}

/* [sys] comes between the steps that render_whole_cpu() joins, so it must not touch their files. */
static bool may_defer_cpus(const struct machine *machine)
{
	VEC_EACH(file, &machine->sys)
		if (startswith(file->path, "devices/system/cpu/cpu") ||
		    startswith(file->path, "devices/system/node"))
			return false;
	VEC_EACH(class, &machine->topology.classes)
		VEC_EACH(file, &class->files)
			if (!file_is_plain(file))
				return false;
	return caches_cannot_fail(&machine->topology);
}

/* What did not fail for one CPU will not for the next that is like it, so that one can wait. */
static void render_each_cpu(struct renderer *renderer, struct cpu_renderer *c,
			    struct tree_node *cpus)
{
	const struct cpuset *online = &renderer->state->online;
	const struct deferral *deferral = deferral_new(renderer, render_whole_cpu, c);
	const bool may_defer = renderer->is_lazy && may_defer_cpus(renderer->machine);
	struct render_cost cost = { 0 };
	int model = -1;

	CPUSET_EACH(cpu, &c->topology->present) {
		char name[NAME_ROOM];

		snprintf(name, sizeof(name), "cpu%d", cpu);

		struct tree_node *directory = renderer_directory(renderer, cpus, name);

		if (!directory)
			return;
		if (may_defer && model >= 0 && cpus_are_alike(c->topology, model, cpu) &&
		    cpuset_has(online, model) == cpuset_has(online, cpu)) {
			render_deferred(renderer, deferral, directory);
			render_cost_add(renderer, cost);
		} else {
			const struct render_cost start =
				render_cost_since(renderer, (struct render_cost){ 0 });

			render_cpu(renderer, c, directory, cpu);
			cost = render_cost_since(renderer, start);
			model = cpu;
		}
	}
}

static void render_summary(struct renderer *renderer, struct tree_node *cpus)
{
	const struct topology *topology = &renderer->machine->topology;
	const struct cpu_partition *cores = &topology->levels[LEVEL_CORE];
	struct cpuset offline = topology->possible;
	bool active = false;

	cpuset_subtract(&offline, &renderer->state->online);
	renderer_list(renderer, cpus, "possible", &topology->possible);
	renderer_list(renderer, cpus, "present", &topology->present);
	renderer_list(renderer, cpus, "online", &renderer->state->online);
	renderer_list(renderer, cpus, "offline", &offline);
	renderer_text(renderer, cpus, "isolated", "");
	renderer_number(renderer, cpus, "kernel_max",
			MAX(topology->cpu_limit - 1, USUAL_KERNEL_MAX));
	CPUSET_EACH(cpu, &renderer->state->online)
		if (partition_first(cores, cores->of[cpu], &renderer->state->online) != cpu)
			active = true;
	renderer_number(renderer, cpus, "smt/active", active);
	renderer_text(renderer, cpus, "smt/control",
		      cores->count < cpuset_count(&topology->present) ? "on" : "notsupported");
}

void render_cpus(struct renderer *renderer)
{
	const struct topology *topology = &renderer->machine->topology;
	struct arena *arena = &renderer->tree->arena;
	struct cpu_renderer *c = arena_alloc(arena, 1, sizeof(*c));
	struct tree_node *cpus = renderer_directory(renderer, renderer->sys, "devices/system/cpu");

	c->topology = topology;
	c->caches = arena_alloc(arena, topology->caches.n, sizeof(void *));
	c->placeholders = cpu_placeholders(topology, &renderer->state->online, &c->place, arena);
	c->topology_directories = deferral_new(renderer, render_topology, c);
	c->cache_directories = deferral_new(renderer, render_caches, c);
	c->may_defer_caches = caches_cannot_fail(topology);

	cpus->is_complete = true;
	render_summary(renderer, cpus);
	render_each_cpu(renderer, c, cpus);
}
