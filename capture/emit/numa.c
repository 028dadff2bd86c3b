/* NUMA nodes. */
#include "capture/emit/cpu_groups.h"

static int id_of(const struct tree_node *directory)
{
	return name_number(directory->name, "node", MAX_NODES);
}

/* An offline CPU is in no list, but keeps the link to its node. */
void lift_find_nodes(struct lift *lift)
{
	int32_t *of = partition_new_map(&lift->arena, lift->cpu_limit);
	struct cpu_partition *groups = &lift->levels[LEVEL_NODE];
	bool is_known = false;
	bool is_whole = true;
	struct cpuset cpus;

	for (uint32_t i = 0; lift->nodes && i < lift->nodes->child_count; i++) {
		const struct tree_node *directory = lift->nodes->children[i];

		if (id_of(directory) < 0 || !(dump_list(directory, "cpulist", &cpus) ||
					      dump_mask(directory, "cpumap", &cpus)))
			continue;
		cpuset_intersect(&cpus, &lift->present);
		CPUSET_EACH(cpu, &cpus)
			of[cpu] = id_of(directory);
	}
	CPUSET_EACH(cpu, &lift->present) {
		const struct tree_node *directory = lift->cpu_directories[cpu];

		for (uint32_t i = 0; directory && of[cpu] < 0 && i < directory->child_count; i++)
			of[cpu] = id_of(directory->children[i]);
		is_known |= of[cpu] >= 0;
		is_whole &= of[cpu] >= 0;
	}
	if (!is_known && !(lift->nodes && lift->nodes->child_count))
		return;
	if (!is_whole)
		dump_note(lift->dump, "guessed: the nodes of the CPUs that no node lists");
	grouping_guess(lift, of, &lift->present);
	*groups = grouping_finish(lift, of, &lift->present);
	CPUSET_EACH(cpu, &lift->present)
		groups->ids[groups->of[cpu]] = of[cpu];
}

static bool is_dealt_evenly(const struct lift *lift)
{
	const struct cpu_partition *nodes = &lift->levels[LEVEL_NODE];
	const struct cpu_partition *cores = &lift->levels[LEVEL_CORE];
	const int sockets = lift->levels[LEVEL_SOCKET].count;

	CPUSET_EACH(cpu, &lift->present)
		if (nodes->of[cpu] != cores->of[cpu] * nodes->count / cores->count)
			return false;
	return nodes->count % sockets == 0 || sockets % nodes->count == 0;
}

static void put_groups(struct lift *lift)
{
	const struct cpu_partition *nodes = &lift->levels[LEVEL_NODE];
	bool counts_up = true;

	if (memcmp(nodes->of, lift->levels[LEVEL_SOCKET].of,
		   (size_t)lift->cpu_limit * sizeof(*nodes->of)) != 0) {
		if (is_dealt_evenly(lift)) {
			buf_printf(&lift->machine, "nodes = %d\n", nodes->count);
		} else {
			buf_puts(&lift->topology, "node = ");
			grouping_put(&lift->topology, nodes);
			buf_putc(&lift->topology, '\n');
		}
	}
	for (int group = 0; group < nodes->count; group++)
		counts_up &= nodes->ids[group] == group;
	if (counts_up)
		return;
	buf_puts(&lift->topology, "node_id = ");
	numbers_print(nodes->ids, (size_t)nodes->count, &lift->topology);
	buf_putc(&lift->topology, '\n');
}

static void keep_broken(struct lift *lift, const struct tree_node *directory, const char *name,
			struct buf *keys)
{
	const struct tree_node *file = tree_child(directory, name);

	if (!file)
		return;
	dump_note(lift->dump, "warning: %s/%s is malformed; kept as it is", directory->name, name);
	ini_put_node(keys, "./", name, file, -1);
}

static void put_memory(struct lift *lift, const struct tree_node *directory, struct buf *keys)
{
	const char *total = strstr(dump_line(lift->dump, directory, "meminfo") ?: "", "MemTotal:");
	char *rest = arena_strdup(&lift->arena, total ? total + strlen("MemTotal:") : "");
	uint64_t kib;

	if (!parse_digits(text_next(&rest, SPACES) ?: "", 10, &kib) || kib >> 50) {
		keep_broken(lift, directory, "meminfo", keys);
		return;
	}
	buf_puts(keys, "memory = ");
	size_print(kib << 10, keys);
	buf_putc(keys, '\n');
}

static void put_distances(struct lift *lift, const struct tree_node *directory, struct buf *keys)
{
	char *rest = arena_strdup(&lift->arena, dump_line(lift->dump, directory, "distance") ?: "");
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
		keep_broken(lift, directory, "distance", keys);
}

void lift_nodes(struct lift *lift)
{
	const struct cpu_partition *groups = &lift->levels[LEVEL_NODE];
	struct cpuset with_cpus = { 0 };
	struct cpuset online;
	struct cpuset cpus;
	const bool has_online = dump_list(lift->nodes, "online", &online);

	put_groups(lift);
	for (int group = 0; group < groups->count; group++)
		cpuset_add(&with_cpus, groups->ids[group]);
	for (int id = 0; id < MAX_NODES; id++) {
		const struct tree_node *directory =
			tree_child(lift->nodes, arena_printf(&lift->arena, "node%d", id));
		AUTO_BUF struct buf keys = { 0 };

		if (!directory && has_online && cpuset_has(&with_cpus, id) &&
		    !cpuset_has(&online, id)) {
			dump_note(lift->dump,
				  "node %d has CPUs but is offline, so it has no folder", id);
			buf_printf(&lift->sys, "devices/system/node/node%d = !remove\n", id);
		}
		if (!directory)
			continue;
		put_memory(lift, directory, &keys);
		put_distances(lift, directory, &keys);
		if (!dump_list(directory, "cpulist", &cpus))
			keep_broken(lift, directory, "cpulist", &keys);
		if (keys.size || !cpuset_has(&with_cpus, id))
			buf_printf(&lift->parts, "\n[node %d]\n%s", id, buf_text(&keys));
	}
}
