#include "capture/emit/numa.h"

#include "capture/emit/cpu_groups.h"
#include "capture/emit/ini.h"

static int id_of(const struct tree_node *directory)
{
	return name_number(directory->name, "node", MAX_NODES);
}

/* An offline CPU is in no list, but keeps the link to its node. */
void numa_find_nodes(struct dump_topology *topo)
{
	const struct tree_node *nodes = dump_directory(topo->dump, NODE_PATH);
	int32_t *of = partition_new_map(&topo->arena, topo->cpu_limit);
	struct cpu_partition *groups = &topo->levels[LEVEL_NODE];
	bool is_known = false;
	bool is_whole = true;
	struct cpuset cpus;

	TREE_EACH(directory, nodes) {
		if (id_of(directory) < 0 || !(dump_list(directory, "cpulist", &cpus) ||
					      dump_mask(directory, "cpumap", &cpus)))
			continue;
		cpuset_intersect(&cpus, &topo->present);
		CPUSET_EACH(cpu, &cpus)
			of[cpu] = id_of(directory);
	}
	CPUSET_EACH(cpu, &topo->present) {
		const struct tree_node *directory = topo->cpu_directories[cpu];

		for (uint32_t i = 0; directory && of[cpu] < 0 && i < directory->child_count; i++)
			of[cpu] = id_of(directory->children[i]);
		is_known |= of[cpu] >= 0;
		is_whole &= of[cpu] >= 0;
	}
	if (!is_known && !nodes->child_count)
		return;
	if (!is_whole)
		dump_note(topo->dump, "guessed: the nodes of the CPUs that no node lists");
	cpu_groups_guess(topo, of, &topo->present);
	*groups = cpu_groups_finish(topo, of, &topo->present);
	CPUSET_EACH(cpu, &topo->present)
		groups->ids[groups->of[cpu]] = of[cpu];
}

static bool is_dealt_evenly(const struct dump_topology *topo)
{
	const struct cpu_partition *nodes = &topo->levels[LEVEL_NODE];
	const struct cpu_partition *cores = &topo->levels[LEVEL_CORE];
	const int sockets = topo->levels[LEVEL_SOCKET].count;

	CPUSET_EACH(cpu, &topo->present)
		if (nodes->of[cpu] != cores->of[cpu] * nodes->count / cores->count)
			return false;
	return nodes->count % sockets == 0 || sockets % nodes->count == 0;
}

static void put_groups(const struct dump_topology *topo, struct profile_text *text)
{
	const struct cpu_partition *nodes = &topo->levels[LEVEL_NODE];
	bool counts_up = true;

	if (memcmp(nodes->of, topo->levels[LEVEL_SOCKET].of,
		   (size_t)topo->cpu_limit * sizeof(*nodes->of)) != 0) {
		if (is_dealt_evenly(topo)) {
			buf_printf(&text->machine, "nodes = %d\n", nodes->count);
		} else {
			buf_puts(&text->topology, "node = ");
			cpu_groups_put(&text->topology, nodes);
			buf_putc(&text->topology, '\n');
		}
	}
	for (int group = 0; group < nodes->count; group++)
		counts_up &= nodes->ids[group] == group;
	if (counts_up)
		return;
	buf_puts(&text->topology, "node_id = ");
	numbers_print(nodes->ids, (size_t)nodes->count, &text->topology);
	buf_putc(&text->topology, '\n');
}

static void keep_broken(struct dump_topology *topo, const struct tree_node *directory,
			const char *name, struct buf *keys)
{
	const struct tree_node *file = tree_child(directory, name);

	if (!file)
		return;
	dump_note(topo->dump, "warning: %s/%s is malformed; kept as it is", directory->name, name);
	ini_put_node(keys, "./", name, file, USUAL_MODE);
}

static void put_memory(struct dump_topology *topo, const struct tree_node *directory,
		       struct buf *keys)
{
	const char *total =
		strstr(text_or_empty(dump_line(topo->dump, directory, "meminfo")), "MemTotal:");
	char *rest = arena_strdup(&topo->arena, total ? total + strlen("MemTotal:") : "");
	uint64_t kib;

	if (!parse_digits(text_next_word(&rest), 10, &kib) || kib >> 50) {
		keep_broken(topo, directory, "meminfo", keys);
		return;
	}
	buf_puts(keys, "memory = ");
	size_print(kib << 10, keys);
	buf_putc(keys, '\n');
}

static void put_distances(struct dump_topology *topo, const struct tree_node *directory,
			  struct buf *keys)
{
	char *rest = arena_strdup(&topo->arena,
				  text_or_empty(dump_line(topo->dump, directory, "distance")));
	AUTO_BUF struct buf line = { 0 };
	uint64_t distance;
	int count = 0;

	for (const char *word; (word = text_next(&rest, SPACES));) {
		if (!parse_digits(word, 10, &distance) || distance > INT32_MAX ||
		    ++count > MAX_NODES) {
			buf_cut(&line, 0);
			break;
		}
		buf_printf(&line, " %d", (int)distance);
	}
	if (line.size)
		buf_printf(keys, "distances =%s\n", line.data);
	else
		keep_broken(topo, directory, "distance", keys);
}

void emit_nodes(struct dump_topology *topo, struct profile_text *text)
{
	const struct tree_node *nodes = dump_find(topo->dump, NODE_PATH);
	const struct cpu_partition *groups = &topo->levels[LEVEL_NODE];
	struct cpuset with_cpus = { 0 };
	struct cpuset online;
	struct cpuset cpus;
	const bool has_online = dump_list(nodes, "online", &online);

	put_groups(topo, text);
	for (int group = 0; group < groups->count; group++)
		cpuset_add(&with_cpus, groups->ids[group]);
	for (int id = 0; id < MAX_NODES; id++) {
		const struct tree_node *directory =
			tree_child(nodes, arena_printf(&topo->arena, "node%d", id));
		AUTO_BUF struct buf keys = { 0 };

		if (!directory && has_online && cpuset_has(&with_cpus, id) &&
		    !cpuset_has(&online, id)) {
			dump_note(topo->dump,
				  "node %d has CPUs but is offline, so it has no directory", id);
			buf_printf(&text->sys, "devices/system/node/node%d = !remove\n", id);
		}
		if (!directory)
			continue;
		put_memory(topo, directory, &keys);
		put_distances(topo, directory, &keys);
		if (!dump_list(directory, "cpulist", &cpus))
			keep_broken(topo, directory, "cpulist", &keys);
		if (keys.size || !cpuset_has(&with_cpus, id))
			buf_printf(&text->caches_and_nodes, "\n[node %d]\n%s", id, buf_text(&keys));
	}
}
