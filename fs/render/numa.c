#include "fs/render/numa.h"

#include <inttypes.h>
#include <stdio.h>

#include "fs/render/given_files.h"
#include "fs/render/memory.h"

static void print_memory_line(struct buf *out, int node, const char *label, uint64_t kib)
{
	buf_printf(out, "Node %d %-16s%8" PRIu64 " kB\n", node, label, kib);
}

static void render_meminfo(struct renderer *renderer, struct tree_node *directory,
			   const struct numa_node *node)
{
	const uint64_t total = node->memory >> 10;
	const uint64_t used = total - memory_free_kib(total);

	print_memory_line(&renderer->scratch, node->id, "MemTotal:", total);
	print_memory_line(&renderer->scratch, node->id, "MemFree:", total - used);
	print_memory_line(&renderer->scratch, node->id, "MemUsed:", used);
	renderer_file(renderer, directory, "meminfo");
}

/* An offline CPU leaves the node's lists, and keeps its links. Says if any CPU is online. */
static bool render_cpus_of(struct renderer *renderer, struct tree_node *directory,
			   const struct numa_node *node)
{
	const struct topology *topology = &renderer->machine->topology;
	struct tree_node *cpus = tree_find(renderer->sys, "devices/system/cpu");
	struct cpuset set = { 0 };

	if (node->group >= 0)
		partition_cpus(&topology->levels[LEVEL_NODE], node->group, &topology->present,
			       &set);
	CPUSET_EACH(cpu, &set) {
		char name[sizeof("cpu-2147483648")];

		snprintf(name, sizeof(name), "cpu%d", cpu);

		struct tree_node *of_cpu = tree_child(cpus, name);

		renderer_link(renderer, directory, name, of_cpu);
		if (of_cpu && !tree_is_unfilled(renderer->tree, of_cpu))
			renderer_link(renderer, of_cpu, directory->name, directory);
	}
	cpuset_intersect(&set, &renderer->state->online);
	renderer_list(renderer, directory, "cpulist", &set);
	renderer_mask(renderer, directory, "cpumap", &set);
	return cpuset_next(&set, 0) >= 0;
}

void render_link_to_node(struct renderer *renderer, struct tree_node *directory, int cpu)
{
	const struct topology *topology = &renderer->machine->topology;

	VEC_EACH(node, &topology->nodes) {
		if (node->group != topology->levels[LEVEL_NODE].of[cpu])
			continue;

		AUTO_FREE char *name = xasprintf("node%d", node->id);

		renderer_link(renderer, directory, name,
			      tree_child(tree_find(renderer->sys, "devices/system/node"), name));
	}
}

void render_nodes(struct renderer *renderer)
{
	const struct topology *topology = &renderer->machine->topology;
	struct cpuset all = { 0 };
	struct cpuset with_cpu = { 0 };
	struct cpuset with_memory = { 0 };

	if (topology->nodes.n == 0)
		return;

	struct tree_node *nodes =
		renderer_directory(renderer, renderer->sys, "devices/system/node");

	if (!nodes)
		return;
	nodes->is_complete = true;
	for (size_t i = 0; i < topology->nodes.n; i++) {
		const struct numa_node *node = &topology->nodes.at[i];
		AUTO_FREE char *name = xasprintf("node%d", node->id);
		struct tree_node *directory = renderer_directory(renderer, nodes, name);

		if (!directory)
			return;
		cpuset_add(&all, node->id);
		if (node->memory)
			cpuset_add(&with_memory, node->id);
		if (render_cpus_of(renderer, directory, node))
			cpuset_add(&with_cpu, node->id);
		render_meminfo(renderer, directory, node);
		for (size_t to = 0; to < topology->nodes.n; to++)
			buf_printf(&renderer->scratch, "%d%c", topology_distance(topology, i, to),
				   to + 1 < topology->nodes.n ? ' ' : '\n');
		renderer_file(renderer, directory, "distance");
		VEC_EACH(files, &node->files)
			render_given_files(renderer, directory, files,
					   &(struct placeholders){ .turn = i });
	}
	renderer_list(renderer, nodes, "possible", &all);
	renderer_list(renderer, nodes, "online", &all);
	renderer_list(renderer, nodes, "has_cpu", &with_cpu);
	renderer_list(renderer, nodes, "has_memory", &with_memory);
	renderer_list(renderer, nodes, "has_normal_memory", &with_memory);
}
