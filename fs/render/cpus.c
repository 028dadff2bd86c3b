#include "fs/render/cpus.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "emu/machine/cpuinfo.h"
#include "fs/render/given_files.h"

enum {
	USUAL_KERNEL_MAX = 8191,
	NAME_ROOM = 64
};

/*
 * The CPUs that share a core, cache or socket are printed once for all of them. Otherwise the work
 * would grow with the square of their number.
 */
struct printed_cpus {
	struct tree_node mask;
	struct tree_node list;
};

struct cpu_renderer {
	struct renderer *renderer;
	const struct topology *topology;
	struct arena arena;
	struct printed_cpus *levels[LEVELS];
	struct printed_cpus **caches;
};

static void render_sharing_cpus(struct cpu_renderer *c, struct tree_node *directory,
				const char *mask, const char *list,
				const struct cpu_partition *groups, int cpu,
				struct printed_cpus **printed_by_group)
{
	if (!*printed_by_group)
		*printed_by_group =
			arena_alloc(&c->arena, (size_t)groups->count, sizeof(**printed_by_group));

	struct printed_cpus *printed = &(*printed_by_group)[groups->of[cpu]];
	struct cpuset cpus;

	if (printed->mask.data) {
		renderer_copy(c->renderer, directory, mask, &printed->mask);
		renderer_copy(c->renderer, directory, list, &printed->list);
		return;
	}
	partition_cpus(groups, groups->of[cpu], &c->renderer->state->online, &cpus);

	const struct tree_node *mask_file = renderer_mask(c->renderer, directory, mask, &cpus);
	const struct tree_node *list_file = renderer_list(c->renderer, directory, list, &cpus);

	if (mask_file && list_file)
		*printed = (struct printed_cpus){ .mask = *mask_file, .list = *list_file };
}

static void render_topology(struct cpu_renderer *c, struct tree_node *directory, int cpu)
{
	for (enum level level = 0; level < LEVELS; level++) {
		const struct level_files *files = &level_files[level];
		const struct cpu_partition *groups = &c->topology->levels[level];

		if (!files->id || groups->hidden)
			continue;
		renderer_number(c->renderer, directory, files->id, groups->ids[groups->of[cpu]]);
		for (size_t i = 0; i < ARRAY_SIZE(files->masks) && files->masks[i]; i++) {
			char list[NAME_ROOM];

			stpcpy(stpcpy(list, files->masks[i]), "_list");
			render_sharing_cpus(c, directory, files->masks[i], list, groups, cpu,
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

static void render_caches(struct cpu_renderer *c, struct tree_node *cpu_directory, int cpu,
			  const struct placeholders *placeholders)
{
	int index = 0;

	for (size_t i = 0; i < c->topology->caches.n; i++) {
		const struct cache *cache = &c->topology->caches.at[i];
		struct placeholders own = *placeholders;
		char path[NAME_ROOM];

		if (cache->groups.of[cpu] < 0)
			continue;
		snprintf(path, sizeof(path), "cache/index%d", index++);
		if (cache->where.file)
			c->renderer->where = cache->where;

		struct tree_node *directory = renderer_directory(c->renderer, cpu_directory, path);

		describe_cache(c->renderer, directory, cache);
		if (!cache->groups.hidden)
			renderer_number(c->renderer, directory, "id",
					cache->groups.ids[cache->groups.of[cpu]]);
		render_sharing_cpus(c, directory, "shared_cpu_map", "shared_cpu_list",
				    &cache->groups, cpu, &c->caches[i]);
		own.turn = (size_t)cache->groups.of[cpu];
		render_given_files(c->renderer, directory, &cache->files, &own);
	}
}

static void remove_child(struct tree_node *directory, const char *name)
{
	struct tree_node *child = tree_child(directory, name);

	if (child)
		tree_remove(child);
}

static void render_cpu(struct cpu_renderer *c, struct tree_node *cpus, int cpu,
		       struct placeholders placeholders)
{
	const bool online = cpuset_has(&c->renderer->state->online, cpu);
	char name[NAME_ROOM];

	snprintf(name, sizeof(name), "cpu%d", cpu);

	struct tree_node *directory = renderer_directory(c->renderer, cpus, name);

	renderer_knob(renderer_number(c->renderer, directory, "online", online), 0644,
		      KNOB_CPU_ONLINE, cpu);
	if (online) {
		render_topology(c, renderer_directory(c->renderer, directory, "topology"), cpu);
		render_caches(c, directory, cpu, &placeholders);
	}
	VEC_EACH(class, &c->topology->classes)
		if (cpuset_has(&class->cpus, cpu)) {
			placeholders.turn = (size_t) class->turn[cpu];
			render_given_files(c->renderer, directory, &class->files, &placeholders);
		}

	/* The kernel takes these away with the CPU, whatever the profile put in them. */
	if (!online) {
		remove_child(directory, "topology");
		remove_child(directory, "cache");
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
	struct cpu_renderer c = { .renderer = renderer, .topology = &renderer->machine->topology };
	struct tree_node *cpus = renderer_directory(renderer, renderer->sys, "devices/system/cpu");
	struct cpu_place place;
	const struct placeholders placeholders =
		cpu_placeholders(c.topology, &renderer->state->online, &place, &c.arena);

	cpus->is_complete = true;
	c.caches = arena_alloc(&c.arena, c.topology->caches.n, sizeof(void *));
	render_summary(renderer, cpus);
	CPUSET_EACH(cpu, &c.topology->present) {
		place.cpu = cpu;
		if (!renderer->failure)
			render_cpu(&c, cpus, cpu, placeholders);
	}
	arena_free(&c.arena);
}
