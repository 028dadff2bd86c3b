/* /sys/devices/system/node */
#include <inttypes.h>

#include "fs/render/renderer.h"

static void render_memory(struct canvas *canvas, struct tree_node *directory,
			  const struct numa_node *node)
{
	const uint64_t total = node->memory >> 10;
	const uint64_t used = total / 16;
	const struct {
		const char *label;
		uint64_t kib;
	} rows[] = { { "MemTotal:", total }, { "MemFree:", total - used }, { "MemUsed:", used } };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		buf_printf(&canvas->scratch, "Node %d %-16s%8" PRIu64 " kB\n", node->id,
			   rows[i].label, rows[i].kib);
	canvas_file(canvas, directory, "meminfo");
}

/* An offline CPU leaves the node's lists, and keeps its links. */
static bool render_cpus_of(struct canvas *canvas, struct tree_node *directory,
			   const struct numa_node *node)
{
	const struct topology *topology = &canvas->machine->topology;
	struct tree_node *cpus = tree_find(canvas->sys, "devices/system/cpu");
	struct cpuset set = { 0 };

	if (node->group >= 0)
		partition_cpus(&topology->levels[LEVEL_NODE], node->group, &topology->present,
			       &set);
	CPUSET_EACH(cpu, &set) {
		AUTO_FREE char *name = xasprintf("cpu%d", cpu);

		canvas_link(canvas, directory, name, tree_child(cpus, name));
		canvas_link(canvas, tree_child(cpus, name), directory->name, directory);
	}
	cpuset_intersect(&set, &topology->online);
	canvas_list(canvas, directory, "cpulist", &set);
	canvas_mask(canvas, directory, "cpumap", &set);
	return cpuset_next(&set, 0) >= 0;
}

void render_nodes(struct canvas *canvas)
{
	const struct topology *topology = &canvas->machine->topology;
	struct tree_node *nodes =
		topology->nodes.n ? canvas_directory(canvas, canvas->sys, "devices/system/node")
				  : NULL;
	struct cpuset all = { 0 };
	struct cpuset with_cpu = { 0 };
	struct cpuset with_memory = { 0 };

	if (!nodes)
		return;
	nodes->is_opaque = true;
	for (size_t i = 0; i < topology->nodes.n; i++) {
		const struct numa_node *node = &topology->nodes.at[i];
		AUTO_FREE char *name = xasprintf("node%d", node->id);
		struct tree_node *directory = canvas_directory(canvas, nodes, name);

		if (!directory)
			return;
		cpuset_add(&all, node->id);
		if (node->memory)
			cpuset_add(&with_memory, node->id);
		if (render_cpus_of(canvas, directory, node))
			cpuset_add(&with_cpu, node->id);
		render_memory(canvas, directory, node);
		for (size_t to = 0; to < topology->nodes.n; to++)
			buf_printf(&canvas->scratch, "%d%c", topology_distance(topology, i, to),
				   to + 1 < topology->nodes.n ? ' ' : '\n');
		canvas_file(canvas, directory, "distance");
		VEC_EACH(files, &node->files)
			canvas_files(canvas, directory, files, &(struct placeholders){ .turn = i });
	}
	canvas_list(canvas, nodes, "possible", &all);
	canvas_list(canvas, nodes, "online", &all);
	canvas_list(canvas, nodes, "has_cpu", &with_cpu);
	canvas_list(canvas, nodes, "has_memory", &with_memory);
	canvas_list(canvas, nodes, "has_normal_memory", &with_memory);
}
