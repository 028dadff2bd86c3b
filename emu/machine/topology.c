#include "emu/machine/topology.h"

#include "base/text.h"

enum {
	LOCAL_DISTANCE = 10,
	SAME_SOCKET_DISTANCE = 12,
	REMOTE_DISTANCE = 21
};

const char *const level_names[LEVELS + 1] = { "thread", "core", "cluster", "cache",   "die", "node",
					      "socket", "book", "drawer",  "machine", NULL };

const struct level_files level_files[LEVELS] = {
	[LEVEL_CORE] = { .id = "core_id", .masks = { "core_cpus", "thread_siblings" } },
	[LEVEL_CLUSTER] = { .id = "cluster_id", .masks = { "cluster_cpus" } },
	[LEVEL_DIE] = { .id = "die_id", .masks = { "die_cpus" } },
	[LEVEL_SOCKET] = { .id = "physical_package_id",
			   .masks = { "package_cpus", "core_siblings" } },
	[LEVEL_BOOK] = { .id = "book_id", .masks = { "book_siblings" } },
	[LEVEL_DRAWER] = { .id = "drawer_id", .masks = { "drawer_siblings" } },
};

enum level level_by_name(const char *word)
{
	enum level level = 0;

	while (level < LEVELS && !strcaseeq(word, level_names[level]))
		level++;
	return level;
}

int topology_id(const struct topology *topology, enum level level, int cpu)
{
	return topology->levels[level].ids[topology->levels[level].of[cpu]];
}

static int socket_of_node(const struct topology *topology, const struct numa_node *node)
{
	const struct cpu_partition *groups = &topology->levels[LEVEL_NODE];

	if (node->group < 0)
		return -1;
	return topology->levels[LEVEL_SOCKET].of[partition_leader(groups, node->group)];
}

int topology_distance(const struct topology *topology, size_t from, size_t to)
{
	const struct numa_node *node = &topology->nodes.at[from];
	const int socket = socket_of_node(topology, node);

	if (to < node->distances.n)
		return node->distances.at[to];
	if (from == to)
		return LOCAL_DISTANCE;
	if (socket >= 0 && socket == socket_of_node(topology, &topology->nodes.at[to]))
		return SAME_SOCKET_DISTANCE;
	return REMOTE_DISTANCE;
}

void cache_print_name(const struct cache *cache, struct buf *out)
{
	buf_printf(out, "L%d", cache->level);
	if (strcaseeq(cache->type, "data"))
		buf_putc(out, 'd');
	else if (strcaseeq(cache->type, "instruction"))
		buf_putc(out, 'i');
}
