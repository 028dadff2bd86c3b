#include "capture/emit/topology.h"

#include "capture/emit/caches.h"
#include "capture/emit/cpu_groups.h"
#include "capture/emit/numa.h"

static struct tree_node *topology_of(const struct dump_topology *topo, int cpu)
{
	return tree_child(topo->cpu_directories[cpu], "topology");
}

static bool read_mates(const struct tree_node *directory, enum level level, struct cpuset *ret)
{
	const struct level_files *files = &level_files[level];

	for (size_t i = 0; i < ARRAY_SIZE(files->masks) && files->masks[i]; i++) {
		AUTO_FREE char *list = xasprintf("%s_list", files->masks[i]);

		if (dump_list(directory, list, ret) || dump_mask(directory, files->masks[i], ret))
			return true;
	}
	return false;
}

/* By CPU, with -1 where the dump is silent; NULL if it is for all. Lists come before ids. */
static int32_t *read_level(struct dump_topology *topo, enum level level)
{
	int32_t *of = partition_new_map(&topo->arena, topo->cpu_limit);
	AUTO_MAP struct map by_id = { 0 };
	bool is_known = false;
	struct cpuset mates;

	CPUSET_EACH(cpu, &topo->online)
		if (of[cpu] < 0 && read_mates(topology_of(topo, cpu), level, &mates))
			cpu_groups_add(topo, of, cpu, &mates);
	CPUSET_EACH(cpu, &topo->online) {
		const struct tree_node *directory = topology_of(topo, cpu);
		const int32_t id = cpu_groups_read_id(directory, level_files[level].id);

		if (of[cpu] < 0 && id >= 0) {
			const char *key = arena_printf(
				&topo->arena, "%d %d", id,
				cpu_groups_read_id(directory, level_files[LEVEL_SOCKET].id));
			const int32_t *first = map_get(&by_id, key);

			of[cpu] = first ? *first : cpu;
			map_put(&by_id, key, &of[cpu]);
		}
		is_known |= of[cpu] >= 0;
	}
	CPUSET_EACH(cpu, &topo->online)
		if (is_known && of[cpu] < 0) {
			dump_note(topo->dump, "guessed: the %s of CPU %d, and of others like it",
				  level_names[level], cpu);
			break;
		}
	return is_known ? of : NULL;
}

static void put_ids(struct dump_topology *topo, struct profile_text *text, enum level level)
{
	AUTO_FREE int32_t *ids = xcalloc((size_t)topo->cpu_limit, sizeof(*ids));
	AUTO_FREE char *key = xasprintf("%s_id", level_names[level]);

	CPUSET_EACH(cpu, &topo->present)
		ids[cpu] = cpu_groups_read_id(topology_of(topo, cpu), level_files[level].id);
	cpu_groups_put_ids(&text->topology, key, &topo->levels[level], ids);
}

static void put_groups(struct dump_topology *topo, struct profile_text *text, enum level level)
{
	buf_printf(&text->topology, "%s = ", level_names[level]);
	cpu_groups_put(&text->topology, &topo->levels[level]);
	buf_putc(&text->topology, '\n');
}

/* Takes the form "sockets, cores, threads" if it gives what the online CPUs show. */
static bool try_regular(struct dump_topology *topo, struct profile_text *text, int threads,
			bool adjacent)
{
	const int cpus = topo->cpu_limit;
	const int sockets = topo->levels[LEVEL_SOCKET].count;
	const int cores = cpus / threads / sockets;
	AUTO_FREE int32_t *core_of = xcalloc((size_t)cpus, sizeof(*core_of));
	AUTO_FREE int32_t *socket_of = xcalloc((size_t)cpus, sizeof(*socket_of));

	if (cpuset_count(&topo->present) != cpus || sockets * cores * threads != cpus)
		return false;
	for (int cpu = 0; cpu < cpus; cpu++) {
		core_of[cpu] = adjacent ? cpu / threads : cpu % (sockets * cores);
		socket_of[cpu] = core_of[cpu] / cores;
	}
	if (!cpu_groups_agrees(topo, core_of, topo->levels[LEVEL_CORE].of, &topo->present) ||
	    !cpu_groups_agrees(topo, socket_of, topo->levels[LEVEL_SOCKET].of, &topo->present))
		return false;
	topo->levels[LEVEL_CORE] = cpu_groups_finish(topo, core_of, &topo->present);
	topo->levels[LEVEL_SOCKET] = cpu_groups_finish(topo, socket_of, &topo->present);
	buf_printf(&text->machine, "sockets = %d\ncores = %d\nthreads = %d\n", sockets, cores,
		   threads);
	if (adjacent)
		buf_puts(&text->machine, "numbering = adjacent\n");
	return true;
}

/* Says whether the dump shows any of it. */
static bool put_cores_and_sockets(struct dump_topology *topo, struct profile_text *text)
{
	int32_t *cores = read_level(topo, LEVEL_CORE);
	int32_t *sockets = read_level(topo, LEVEL_SOCKET);
	const bool is_shown = cores || sockets;
	const struct cpu_partition *groups = &topo->levels[LEVEL_CORE];
	int threads = 1;

	if (!is_shown)
		dump_note(topo->dump, "guessed: one socket, and one thread on each core");
	else if (!sockets)
		dump_note(topo->dump, "guessed: one socket");
	else if (!cores)
		dump_note(topo->dump, "guessed: one thread on each core");
	if (!cores)
		cores = partition_new_map(&topo->arena, topo->cpu_limit);
	if (!sockets)
		sockets = partition_new_map(&topo->arena, topo->cpu_limit);
	CPUSET_EACH(cpu, &topo->present)
		if (cores[cpu] < 0)
			cores[cpu] = cpu;
	topo->levels[LEVEL_CORE] = cpu_groups_finish(topo, cores, &topo->present);
	cpu_groups_guess(topo, sockets, &topo->present);
	topo->levels[LEVEL_SOCKET] = cpu_groups_finish(topo, sockets, &topo->present);
	for (int core = 0; core < groups->count; core++)
		threads = MAX(threads, groups->start[core + 1] - groups->start[core]);
	if (!try_regular(topo, text, threads, false) && !try_regular(topo, text, threads, true)) {
		put_groups(topo, text, LEVEL_CORE);
		if (topo->levels[LEVEL_SOCKET].count > 1)
			put_groups(topo, text, LEVEL_SOCKET);
	}
	return is_shown;
}

/* Unless a profile says otherwise, the ids of cores start over on each socket. */
static void number_cores(struct dump_topology *topo)
{
	const struct cpu_partition *sockets = &topo->levels[LEVEL_SOCKET];
	struct cpu_partition *cores = &topo->levels[LEVEL_CORE];
	AUTO_FREE int32_t *next = xcalloc((size_t)sockets->count, sizeof(*next));

	for (int core = 0; core < cores->count; core++)
		cores->ids[core] = next[sockets->of[cores->cpus[cores->start[core]]]]++;
}

/* @usual is the level that it copies by default; LEVELS if by default it has no files. */
static void put_level(struct dump_topology *topo, struct profile_text *text, enum level level,
		      enum level usual)
{
	int32_t *of = read_level(topo, level);

	if (!of) {
		if (usual != LEVELS && !topo->dump->topology_is_partial)
			buf_printf(&text->topology, "%s = none\n", level_names[level]);
		return;
	}

	enum level same = usual;

	if (usual == LEVELS || !cpu_groups_agrees(topo, of, topo->levels[usual].of, &topo->present))
		same = cpu_groups_find_level(topo, of, &topo->present);
	cpu_groups_guess(topo, of, &topo->present);
	topo->levels[level] = cpu_groups_finish(topo, same == LEVELS ? of : topo->levels[same].of,
						&topo->present);
	if (same == LEVELS)
		put_groups(topo, text, level);
	else if (same != usual)
		buf_printf(&text->topology, "%s = %s\n", level_names[level], level_names[same]);
	put_ids(topo, text, level);
}

static bool shows_caches(const struct dump_topology *topo)
{
	CPUSET_EACH(cpu, &topo->online)
		if (!tree_child(topo->cpu_directories[cpu], "cache"))
			return false;
	return true;
}

void emit_topology(struct dump_topology *topo, struct profile_text *text)
{
	dump_topology_find_cpus(topo, text);
	numa_find_nodes(topo);

	const bool is_shown = put_cores_and_sockets(topo, text);
	const bool lacks_what_is_not_shown =
		!topo->dump->topology_is_partial || topo->dump->summary.is_whole;

	number_cores(topo);
	put_ids(topo, text, LEVEL_CORE);
	put_ids(topo, text, LEVEL_SOCKET);
	if (is_shown) {
		put_level(topo, text, LEVEL_DIE, LEVEL_SOCKET);
		put_level(topo, text, LEVEL_CLUSTER, LEVEL_CORE);
		put_level(topo, text, LEVEL_BOOK, LEVELS);
		put_level(topo, text, LEVEL_DRAWER, LEVELS);
	}
	if (shows_caches(topo) || (is_shown && lacks_what_is_not_shown))
		emit_caches(topo, text);
	else
		dump_note(topo->dump, "guessed: the caches are pmufs's usual ones");
	if (topo->levels[LEVEL_NODE].of)
		emit_nodes(topo, text);
	else if (is_shown && lacks_what_is_not_shown)
		buf_puts(&text->topology, "node = none\n");
	emit_cpu_lists(topo, text);
}
