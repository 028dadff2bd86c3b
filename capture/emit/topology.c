/* Which CPUs there are, and how they share cores, sockets and the levels between. */
#include "capture/emit/cpu_groups.h"

enum {
	CPUS_OF_A_GUESS = 4
};

static struct tree_node *topology_of(const struct lift *lift, int cpu)
{
	return tree_child(lift->cpu_directories[cpu], "topology");
}

static bool read_summary(struct lift *lift, const char *name, struct cpuset *ret)
{
	if (dump_list(lift->cpus, name, ret) && cpuset_count(ret))
		return true;
	if (tree_child(lift->cpus, name)) {
		dump_note(lift->dump, "warning: cpu/%s is no list of CPUs; kept as it is", name);
		lift_sys_file(lift, tree_child(lift->cpus, name));
	}
	return false;
}

static int count_processors(const struct lift *lift)
{
	const struct tree_node *file = tree_find(lift->dump->tree->root, "proc/cpuinfo");
	int count = 0;

	for (const char *at = file ? file->data : NULL; at && count < MAX_CPUS;
	     at = strchr(at, '\n')) {
		at += *at == '\n';
		count += startswith(at, "processor") != NULL;
	}
	return count;
}

/* Enough CPUs for all that the dump speaks of. */
static void guess_cpus(struct lift *lift, const struct cpuset *seen)
{
	int last = MAX(cpuset_last(seen), count_processors(lift) - 1);
	const bool is_blind = last < 0;
	struct cpuset listed;

	VEC_EACH(pmu, &lift->dump->pmus)
		for (int i = 0; i < 2; i++)
			if (dump_list((*pmu)->files, i ? "cpus" : "cpumask", &listed))
				last = MAX(last, cpuset_last(&listed));
	last = is_blind ? MAX(last, CPUS_OF_A_GUESS - 1) : last;
	for (int cpu = 0; cpu <= last; cpu++)
		cpuset_add(&lift->present, cpu);
	dump_note(lift->dump, "guessed: CPUs 0-%d, since the dump does not list them", last);
}

static void find_cpus(struct lift *lift)
{
	struct cpuset seen = { 0 };
	struct cpuset listed;
	int64_t state;

	lift->cpu_directories = arena_alloc(&lift->arena, MAX_CPUS, sizeof(void *));
	for (uint32_t i = 0; lift->cpus && i < lift->cpus->child_count; i++) {
		const int cpu = name_number(lift->cpus->children[i]->name, "cpu", MAX_CPUS);

		if (cpu >= 0) {
			lift->cpu_directories[cpu] = lift->cpus->children[i];
			cpuset_add(&seen, cpu);
		}
	}
	for (uint32_t i = 0; lift->nodes && i < lift->nodes->child_count; i++)
		if (dump_list(lift->nodes->children[i], "cpulist", &listed))
			cpuset_unite(&seen, &listed);

	const bool has_online = read_summary(lift, "online", &lift->online);

	if (!read_summary(lift, "present", &lift->present)) {
		if (has_online)
			lift->present = seen;
		else
			guess_cpus(lift, &seen);
	}
	cpuset_unite(&lift->present, &lift->online);
	CPUSET_EACH(cpu, &lift->present)
		if (!has_online &&
		    !(dump_number(lift->cpu_directories[cpu], "online", &state) && !state))
			cpuset_add(&lift->online, cpu);
	if (!cpuset_count(&lift->online))
		lift->online = lift->present;
	lift->cpu_limit = cpuset_last(&lift->present) + 1;
}

static void put_cpu_lists(struct lift *lift)
{
	struct cpuset offline = lift->present;
	struct cpuset possible;

	cpuset_subtract(&offline, &lift->online);
	if (cpuset_count(&offline)) {
		ini_put_cpus(&lift->machine, "offline", &offline);
		dump_note(lift->dump, "guessed: the cores and caches of the offline CPUs");
	}
	read_summary(lift, "possible", &possible);
	cpuset_unite(&possible, &lift->present);
	if (!cpuset_equal(&possible, &lift->present))
		ini_put_cpus(&lift->machine, "possible", &possible);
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
static int32_t *read_level(struct lift *lift, enum level level)
{
	int32_t *of = partition_new_map(&lift->arena, lift->cpu_limit);
	AUTO_MAP struct map by_id = { 0 };
	bool is_known = false;
	struct cpuset mates;

	CPUSET_EACH(cpu, &lift->online)
		if (of[cpu] < 0 && read_mates(topology_of(lift, cpu), level, &mates))
			grouping_add(lift, of, cpu, &mates);
	CPUSET_EACH(cpu, &lift->online) {
		const struct tree_node *directory = topology_of(lift, cpu);
		const int32_t id = grouping_read_id(directory, level_files[level].id);

		if (of[cpu] < 0 && id >= 0) {
			const char *key = arena_printf(
				&lift->arena, "%d %d", id,
				grouping_read_id(directory, level_files[LEVEL_SOCKET].id));
			const int32_t *first = map_get(&by_id, key);

			of[cpu] = first ? *first : cpu;
			map_put(&by_id, key, &of[cpu]);
		}
		is_known |= of[cpu] >= 0;
	}
	CPUSET_EACH(cpu, &lift->online)
		if (is_known && of[cpu] < 0) {
			dump_note(lift->dump, "guessed: the %s of CPU %d, and of others like it",
				  level_names[level], cpu);
			break;
		}
	return is_known ? of : NULL;
}

static void put_ids(struct lift *lift, enum level level)
{
	AUTO_FREE int32_t *ids = xcalloc((size_t)lift->cpu_limit, sizeof(*ids));
	AUTO_FREE char *key = xasprintf("%s_id", level_names[level]);

	CPUSET_EACH(cpu, &lift->present)
		ids[cpu] = grouping_read_id(topology_of(lift, cpu), level_files[level].id);
	grouping_put_ids(&lift->topology, key, &lift->levels[level], ids);
}

static void put_groups(struct lift *lift, enum level level)
{
	buf_printf(&lift->topology, "%s = ", level_names[level]);
	grouping_put(&lift->topology, &lift->levels[level]);
	buf_putc(&lift->topology, '\n');
}

/* Takes the form "sockets, cores, threads" if it gives what the online CPUs show. */
static bool try_regular(struct lift *lift, int threads, bool adjacent)
{
	const int cpus = lift->cpu_limit;
	const int sockets = lift->levels[LEVEL_SOCKET].count;
	const int cores = cpus / threads / sockets;
	AUTO_FREE int32_t *core_of = xcalloc((size_t)cpus, sizeof(*core_of));
	AUTO_FREE int32_t *socket_of = xcalloc((size_t)cpus, sizeof(*socket_of));

	if (cpuset_count(&lift->present) != cpus || sockets * cores * threads != cpus)
		return false;
	for (int cpu = 0; cpu < cpus; cpu++) {
		core_of[cpu] = adjacent ? cpu / threads : cpu % (sockets * cores);
		socket_of[cpu] = core_of[cpu] / cores;
	}
	if (!grouping_agrees(lift, core_of, lift->levels[LEVEL_CORE].of, &lift->present) ||
	    !grouping_agrees(lift, socket_of, lift->levels[LEVEL_SOCKET].of, &lift->present))
		return false;
	lift->levels[LEVEL_CORE] = grouping_finish(lift, core_of, &lift->present);
	lift->levels[LEVEL_SOCKET] = grouping_finish(lift, socket_of, &lift->present);
	buf_printf(&lift->machine, "sockets = %d\ncores = %d\nthreads = %d\n%s", sockets, cores,
		   threads, adjacent ? "numbering = adjacent\n" : "");
	return true;
}

/* Says whether the dump shows any of it. */
static bool lift_cores_and_sockets(struct lift *lift)
{
	int32_t *cores = read_level(lift, LEVEL_CORE);
	int32_t *sockets = read_level(lift, LEVEL_SOCKET);
	const bool is_shown = cores || sockets;
	const struct cpu_partition *groups = &lift->levels[LEVEL_CORE];
	int threads = 1;

	if (!cores || !sockets)
		dump_note(lift->dump, "guessed: %s%s%s", sockets ? "" : "one socket",
			  is_shown ? "" : ", and ", cores ? "" : "one thread on each core");
	cores = cores ?: partition_new_map(&lift->arena, lift->cpu_limit);
	sockets = sockets ?: partition_new_map(&lift->arena, lift->cpu_limit);
	CPUSET_EACH(cpu, &lift->present)
		cores[cpu] = cores[cpu] < 0 ? cpu : cores[cpu];
	lift->levels[LEVEL_CORE] = grouping_finish(lift, cores, &lift->present);
	grouping_guess(lift, sockets, &lift->present);
	lift->levels[LEVEL_SOCKET] = grouping_finish(lift, sockets, &lift->present);
	for (int core = 0; core < groups->count; core++)
		threads = MAX(threads, groups->start[core + 1] - groups->start[core]);
	if (!try_regular(lift, threads, false) && !try_regular(lift, threads, true)) {
		put_groups(lift, LEVEL_CORE);
		if (lift->levels[LEVEL_SOCKET].count > 1)
			put_groups(lift, LEVEL_SOCKET);
	}
	return is_shown;
}

/* Unless a profile says otherwise, the ids of cores start over on each socket. */
static void number_cores(struct lift *lift)
{
	const struct cpu_partition *sockets = &lift->levels[LEVEL_SOCKET];
	struct cpu_partition *cores = &lift->levels[LEVEL_CORE];
	AUTO_FREE int32_t *next = xcalloc((size_t)sockets->count, sizeof(*next));

	for (int core = 0; core < cores->count; core++)
		cores->ids[core] = next[sockets->of[cores->cpus[cores->start[core]]]]++;
}

/* @usual is the level that it copies by default; LEVELS if by default it has no files. */
static void lift_level(struct lift *lift, enum level level, enum level usual)
{
	int32_t *of = read_level(lift, level);

	if (!of) {
		if (usual != LEVELS)
			buf_printf(&lift->topology, "%s = none\n", level_names[level]);
		return;
	}

	const enum level same =
		usual != LEVELS && grouping_agrees(lift, of, lift->levels[usual].of, &lift->present)
			? usual
			: grouping_find_level(lift, of, &lift->present);

	grouping_guess(lift, of, &lift->present);
	lift->levels[level] =
		grouping_finish(lift, same == LEVELS ? of : lift->levels[same].of, &lift->present);
	if (same == LEVELS)
		put_groups(lift, level);
	else if (same != usual)
		buf_printf(&lift->topology, "%s = %s\n", level_names[level], level_names[same]);
	put_ids(lift, level);
}

void lift_topology(struct lift *lift)
{
	find_cpus(lift);
	lift_find_nodes(lift);

	const bool is_shown = lift_cores_and_sockets(lift);

	number_cores(lift);
	put_ids(lift, LEVEL_CORE);
	put_ids(lift, LEVEL_SOCKET);
	if (is_shown) {
		lift_level(lift, LEVEL_DIE, LEVEL_SOCKET);
		lift_level(lift, LEVEL_CLUSTER, LEVEL_CORE);
		lift_level(lift, LEVEL_BOOK, LEVELS);
		lift_level(lift, LEVEL_DRAWER, LEVELS);
		lift_caches(lift);
	} else {
		dump_note(lift->dump, "guessed: the caches are pmufs's usual ones");
	}
	if (lift->levels[LEVEL_NODE].of)
		lift_nodes(lift);
	else if (is_shown)
		buf_puts(&lift->topology, "node = none\n");
	put_cpu_lists(lift);
}
