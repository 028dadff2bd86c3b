/* /sys/devices/system/cpu */
#include <inttypes.h>
#include <stdio.h>

#include "emu/machine/cpuinfo.h"
#include "fs/render/renderer.h"

enum {
	USUAL_KERNEL_MAX = 8191,
	NAME_ROOM = 64
};

/* A group's CPUs are printed once, or the work would grow with the square of their number. */
struct printed_group {
	struct tree_node mask;
	struct tree_node list;
};

struct cpu_canvas {
	struct canvas *canvas;
	const struct topology *topology;
	struct arena arena;
	struct printed_group *levels[LEVELS];
	struct printed_group **caches;
};

static void write_group(struct cpu_canvas *c, struct tree_node *directory, const char *mask,
			const char *list, const struct cpu_partition *groups, int cpu,
			struct printed_group **memo)
{
	if (!*memo)
		*memo = arena_alloc(&c->arena, (size_t)groups->count, sizeof(**memo));

	struct printed_group *printed = &(*memo)[groups->of[cpu]];
	struct cpuset cpus;

	if (printed->mask.data) {
		canvas_copy(c->canvas, directory, mask, &printed->mask);
		canvas_copy(c->canvas, directory, list, &printed->list);
		return;
	}
	partition_cpus(groups, groups->of[cpu], &c->topology->online, &cpus);

	const struct tree_node *mask_file = canvas_mask(c->canvas, directory, mask, &cpus);
	const struct tree_node *list_file = canvas_list(c->canvas, directory, list, &cpus);

	if (mask_file && list_file)
		*printed = (struct printed_group){ *mask_file, *list_file };
}

static void render_topology(struct cpu_canvas *c, struct tree_node *directory, int cpu)
{
	for (enum level level = 0; level < LEVELS; level++) {
		const struct level_files *files = &level_files[level];
		const struct cpu_partition *groups = &c->topology->levels[level];

		if (!files->id || groups->hidden)
			continue;
		canvas_line(c->canvas, directory, files->id, "%d", groups->ids[groups->of[cpu]]);
		for (size_t i = 0; i < ARRAY_SIZE(files->masks) && files->masks[i]; i++) {
			char list[NAME_ROOM];

			snprintf(list, sizeof(list), "%s_list", files->masks[i]);
			write_group(c, directory, files->masks[i], list, groups, cpu,
				    &c->levels[level]);
		}
	}
}

static void describe_cache(struct canvas *canvas, struct tree_node *directory,
			   const struct cache *cache)
{
	canvas_line(canvas, directory, "level", "%d", cache->level);
	canvas_line(canvas, directory, "type", "%s", cache->type);
	if (cache->size)
		canvas_line(canvas, directory, "size", "%" PRIu64 "K", cache->size >> 10);
	if (cache->line >= 0)
		canvas_line(canvas, directory, "coherency_line_size", "%d", cache->line);
	if (cache->ways >= 0)
		canvas_line(canvas, directory, "ways_of_associativity", "%d", cache->ways);
	if (cache->size && cache->line > 0 && cache->ways > 0)
		canvas_line(canvas, directory, "number_of_sets", "%" PRIu64,
			    cache->size / (uint64_t)cache->line / (uint64_t)cache->ways);
}

static void render_caches(struct cpu_canvas *c, struct tree_node *cpu_directory, int cpu,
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
			c->canvas->where = cache->where;

		struct tree_node *directory = canvas_directory(c->canvas, cpu_directory, path);

		describe_cache(c->canvas, directory, cache);
		if (!cache->groups.hidden)
			canvas_line(c->canvas, directory, "id", "%d",
				    cache->groups.ids[cache->groups.of[cpu]]);
		write_group(c, directory, "shared_cpu_map", "shared_cpu_list", &cache->groups, cpu,
			    &c->caches[i]);
		own.turn = (size_t)cache->groups.of[cpu];
		canvas_files(c->canvas, directory, &cache->files, &own);
	}
}

static void render_cpu(struct cpu_canvas *c, struct tree_node *cpus, int cpu,
		       struct placeholders placeholders)
{
	const bool online = cpuset_has(&c->topology->online, cpu);
	char name[NAME_ROOM];

	snprintf(name, sizeof(name), "cpu%d", cpu);

	struct tree_node *directory = canvas_directory(c->canvas, cpus, name);

	canvas_knob(canvas_line(c->canvas, directory, "online", "%d", online), 0644,
		    KNOB_CPU_ONLINE, cpu);
	if (online) {
		render_topology(c, canvas_directory(c->canvas, directory, "topology"), cpu);
		render_caches(c, directory, cpu, &placeholders);
	}
	VEC_EACH(class, &c->topology->classes)
		if (cpuset_has(&class->cpus, cpu)) {
			placeholders.turn = (size_t) class->turn[cpu];
			canvas_files(c->canvas, directory, &class->files, &placeholders);
		}

	/* The kernel takes these away with the CPU, whatever the profile put in them. */
	for (int i = 0; !online && i < 2; i++) {
		struct tree_node *gone = tree_child(directory, i ? "cache" : "topology");

		if (gone)
			tree_remove(gone);
	}
}

static void render_summary(struct canvas *canvas, struct tree_node *cpus)
{
	const struct topology *topology = &canvas->machine->topology;
	const struct cpu_partition *cores = &topology->levels[LEVEL_CORE];
	struct cpuset offline = topology->possible;
	bool active = false;

	cpuset_subtract(&offline, &topology->online);
	canvas_list(canvas, cpus, "possible", &topology->possible);
	canvas_list(canvas, cpus, "present", &topology->present);
	canvas_list(canvas, cpus, "online", &topology->online);
	canvas_list(canvas, cpus, "offline", &offline);
	canvas_line(canvas, cpus, "isolated", "%s", "");
	canvas_line(canvas, cpus, "kernel_max", "%d",
		    MAX(topology->cpu_limit - 1, USUAL_KERNEL_MAX));
	CPUSET_EACH(cpu, &topology->online)
		active |= partition_first(cores, cores->of[cpu], &topology->online) != cpu;
	canvas_line(canvas, cpus, "smt/active", "%d", active);
	canvas_line(canvas, cpus, "smt/control", "%s",
		    cores->count < cpuset_count(&topology->present) ? "on" : "notsupported");
}

void render_cpus(struct canvas *canvas)
{
	struct cpu_canvas c = { .canvas = canvas, .topology = &canvas->machine->topology };
	struct tree_node *cpus = canvas_directory(canvas, canvas->sys, "devices/system/cpu");
	struct cpu_place place;
	const struct placeholders placeholders = cpu_placeholders(c.topology, &place, &c.arena);

	cpus->is_opaque = true;
	c.caches = arena_alloc(&c.arena, c.topology->caches.n, sizeof(void *));
	render_summary(canvas, cpus);
	CPUSET_EACH(cpu, &c.topology->present) {
		place.cpu = cpu;
		if (!canvas->failure)
			render_cpu(&c, cpus, cpu, placeholders);
	}
	arena_free(&c.arena);
}
