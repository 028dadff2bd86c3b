#include "emu/machine/topology_build.h"

#include "base/text.h"
#include "emu/machine/cache.h"
#include "emu/machine/numa.h"
#include "emu/profile/value.h"

struct topology_builder {
	const struct section *machine;
	const struct section *section; /* [topology] */
	struct topology *topology;
	struct arena *arena;
	struct error *err;
};

/* Either may be NULL. Within one layer, @b wins. */
static const struct entry *later(const struct entry *a, const struct entry *b)
{
	if (!a || (b && b->layer >= a->layer))
		return b;
	return a;
}

/* The latest of "sockets", "cores" and "threads", which give a machine a regular shape. */
static const struct entry *regular_entry(const struct section *machine)
{
	return later(later(section_get(machine, "sockets"), section_get(machine, "cores")),
		     section_get(machine, "threads"));
}

static int number_regularly(const struct topology_builder *b, struct numbers *core_of,
			    struct numbers *socket_of)
{
	static const char *const orders[] = { "spread", "adjacent", NULL };
	int sockets = 1;
	int cores = 4;
	int threads = 1;
	int adjacent = 0;
	int r = value_int(section_get(b->machine, "sockets"), 1, MAX_CPUS, &sockets, b->err);

	if (r < 0)
		return r;
	r = value_int(section_get(b->machine, "cores"), 1, MAX_CPUS, &cores, b->err);
	if (r < 0)
		return r;
	r = value_int(section_get(b->machine, "threads"), 1, MAX_CPUS, &threads, b->err);
	if (r < 0)
		return r;
	r = value_choice(section_get(b->machine, "numbering"), orders, &adjacent, b->err);
	if (r < 0)
		return r;
	if ((int64_t)sockets * cores * threads > MAX_CPUS)
		return entry_error(
			b->err, regular_entry(b->machine),
			"%d sockets of %d cores of %d threads exceed the limit of %d CPUs", sockets,
			cores, threads, MAX_CPUS);
	for (int cpu = 0; cpu < sockets * cores * threads; cpu++) {
		const int core = adjacent ? cpu / threads : cpu % (sockets * cores);

		VEC_PUSH(core_of, core);
		VEC_PUSH(socket_of, core / cores);
	}
	return 0;
}

static int read_cpu_lists(const struct topology_builder *b)
{
	const struct entry *possible = section_get(b->machine, "possible");
	const struct entry *offline = section_get(b->machine, "offline");
	struct topology *t = b->topology;
	struct cpuset down = { 0 };
	struct cpuset stray = t->present;

	t->possible = t->present;
	t->online = t->present;

	int r = value_cpus(possible, &t->present, &t->possible, b->err);

	if (r < 0)
		return r;
	r = value_cpus(offline, &t->present, &down, b->err);
	if (r < 0)
		return r;
	cpuset_subtract(&stray, &t->possible);
	if (cpuset_count(&stray))
		return entry_error(b->err, possible,
				   "the machine also has CPU %d; list all its CPUs",
				   cpuset_next(&stray, 0));
	cpuset_subtract(&t->online, &down);
	cpuset_subtract(&down, &t->possible);
	if (cpuset_count(&down))
		return entry_error(b->err, offline, "the machine has no CPU %d; its last is %d",
				   cpuset_next(&down, 0), cpuset_last(&t->possible));
	if (!cpuset_count(&t->online))
		return entry_error(b->err, offline, "one CPU must stay online");
	t->cpu_limit = cpuset_last(&t->possible) + 1;
	return 0;
}

static void set_level(const struct topology_builder *b, enum level level, int32_t *of)
{
	b->topology->levels[level].of = of;
	partition_finish(&b->topology->levels[level], b->arena, b->topology->cpu_limit);
}

/* Settles the CPUs, with their cores and, for now, the sockets of the regular form. */
static int read_cpus(struct topology_builder *b)
{
	const struct entry *regular = regular_entry(b->machine);
	const struct entry *core = section_get(b->section, "core");
	AUTO_VEC struct numbers cores = { 0 };
	AUTO_VEC struct numbers sockets = { 0 };
	struct topology *t = b->topology;

	if (core && regular && core->layer == regular->layer)
		return entry_error(b->err, regular,
				   "[topology] lists the cores as well, on line %u; keep one form",
				   core->where.line);

	/* A later layer's regular shape replaces the whole of [topology]. */
	if (core && later(core, regular) != core) {
		core = NULL;
		b->section = NULL;
	}

	int r;

	if (core)
		r = partition_parse(core, &cores, b->err);
	else
		r = number_regularly(b, &cores, &sockets);
	if (r < 0)
		return r;
	for (int cpu = 0; cpu < (int)cores.n; cpu++)
		if (cores.at[cpu] >= 0)
			cpuset_add(&t->present, cpu);
	r = read_cpu_lists(b);
	if (r < 0)
		return r;

	int32_t *core_of = partition_map_of(&cores, b->arena, t->cpu_limit);
	int32_t *socket_of = partition_map_of(&sockets, b->arena, t->cpu_limit);
	int32_t *thread_of = partition_new_map(b->arena, t->cpu_limit);
	int32_t *machine_of = partition_new_map(b->arena, t->cpu_limit);

	CPUSET_EACH(cpu, &t->present) {
		thread_of[cpu] = cpu;
		machine_of[cpu] = 0;
		socket_of[cpu] = MAX(socket_of[cpu], 0);
	}
	set_level(b, LEVEL_THREAD, thread_of);
	set_level(b, LEVEL_CORE, core_of);
	set_level(b, LEVEL_SOCKET, socket_of);
	set_level(b, LEVEL_MACHINE, machine_of);
	return 0;
}

static int read_groups(const struct topology_builder *b, enum level level,
		       const struct entry *entry)
{
	const int cpu_limit = b->topology->cpu_limit;
	AUTO_VEC struct numbers of = { 0 };
	const int r = partition_parse(entry, &of, b->err);

	if (r < 0)
		return r;
	for (int cpu = 0; cpu < MAX((int)of.n, cpu_limit); cpu++) {
		const bool is_listed = cpu < (int)of.n && of.at[cpu] >= 0;

		if (is_listed != cpuset_has(&b->topology->present, cpu))
			return entry_error(b->err, entry, "CPU %d is %s", cpu,
					   is_listed ? "not on the machine" : "in no group");
	}
	set_level(b, level, partition_map_of(&of, b->arena, cpu_limit));
	return 0;
}

/* Gives @level the groups of @from. */
static void copy_level(const struct topology_builder *b, enum level level, enum level from,
		       bool hidden)
{
	struct topology *t = b->topology;
	const struct cpu_partition groups = t->levels[from];

	partition_copy(&t->levels[level], &groups, &t->present, b->arena, t->cpu_limit);
	t->levels[level].hidden = hidden;
}

/* By default the level has the groups of @otherwise; LEVEL_MACHINE there means "none". */
static int read_level(const struct topology_builder *b, enum level level, enum level otherwise)
{
	const struct entry *entry = section_get(b->section, level_names[level]);

	if (!entry) {
		copy_level(b, level, otherwise, otherwise == LEVEL_MACHINE);
		return 0;
	}
	if (strcaseeq(entry->value, "none") && level != LEVEL_SOCKET) {
		/* Without NUMA, all CPUs are as near to all memory. */
		copy_level(b, level, level == LEVEL_NODE ? LEVEL_MACHINE : otherwise, true);
		return 0;
	}

	const enum level same = level_by_name(entry->value);

	if (same == LEVELS && !strcaseeq(entry->value, "none"))
		return read_groups(b, level, entry);
	if (same == LEVELS || !b->topology->levels[same].of)
		return entry_error(b->err, entry, "can't be '%s' here; list its groups of CPUs",
				   entry->value);
	copy_level(b, level, same, false);
	return 0;
}

/* "nodes = N" deals the cores out evenly, in their order. */
static int read_nodes(const struct topology_builder *b)
{
	const struct entry *entry = section_get(b->machine, "nodes");
	const struct cpu_partition *cores = &b->topology->levels[LEVEL_CORE];
	const int sockets = b->topology->levels[LEVEL_SOCKET].count;
	int nodes = 1;

	if (!entry || later(entry, section_get(b->section, "node")) != entry)
		return read_level(b, LEVEL_NODE, LEVEL_SOCKET);
	if (value_int(entry, 1, MAX_NODES, &nodes, b->err) < 0)
		return -EINVAL;
	if (nodes > cores->count)
		return entry_error(
			b->err, entry,
			"%d nodes, but only %d cores; add a node with no CPU as [node N]", nodes,
			cores->count);
	if (nodes % sockets && sockets % nodes)
		return entry_error(
			b->err, entry,
			"%d nodes don't divide among %d sockets; list them in [topology]", nodes,
			sockets);

	int32_t *of = partition_new_map(b->arena, b->topology->cpu_limit);

	CPUSET_EACH(cpu, &b->topology->present)
		of[cpu] = cores->of[cpu] * nodes / cores->count;
	set_level(b, LEVEL_NODE, of);
	return 0;
}

static int read_ids(const struct topology_builder *b)
{
	struct cpu_partition *levels = b->topology->levels;
	struct cpu_partition *cores = &levels[LEVEL_CORE];
	AUTO_FREE int32_t *next = xcalloc((size_t)levels[LEVEL_SOCKET].count, sizeof(*next));

	/* Core ids start over on each socket. */
	for (int core = 0; core < cores->count; core++) {
		const int socket = levels[LEVEL_SOCKET].of[partition_leader(cores, core)];

		cores->ids[core] = next[socket]++;
	}
	for (enum level level = LEVEL_CORE; level < LEVEL_MACHINE; level++) {
		AUTO_FREE char *key = xasprintf("%s_id", level_names[level]);
		const int r = partition_read_ids(&levels[level], section_get(b->section, key),
						 b->arena, b->err);

		if (r < 0)
			return r;
	}
	return 0;
}

static int read_class(const struct topology_builder *b, const struct section *section)
{
	const struct entry list = { .key = "[cpus]",
				    .value = section->name,
				    .where = section->where };
	struct cpu_class *class =
		ARENA_PUSH(b->arena, &b->topology->classes, (struct cpu_class){ 0 });
	AUTO_VEC struct entries info = { 0 };
	int32_t turn = 0;
	int r = value_cpus(&list, &b->topology->present, &class->cpus, b->err);

	if (r < 0)
		return r;
	class->turn = partition_new_map(b->arena, cpuset_last(&class->cpus) + 1);
	CPUSET_EACH(cpu, &class->cpus)
		class->turn[cpu] = turn++;
	VEC_EACH(entry, &section->keys)
		VEC_PUSH(&info, *entry)->key += strlen("info.");
	r = files_build(&section->files, b->arena, &class->files, b->err);
	if (r < 0)
		return r;
	return files_build(&info, b->arena, &class->info, b->err);
}

static int read_classes(const struct topology_builder *b, const struct document *document)
{
	VEC_EACH(section, &document->sections) {
		if ((*section)->kind != SECTION_CPUS)
			continue;
		if (b->topology->classes.n == MAX_CPU_SECTIONS)
			return error_at(b->err, (*section)->where, -E2BIG,
					"more [cpus] sections than the limit of %d; use !list",
					MAX_CPU_SECTIONS);

		const int r = read_class(b, *section);

		if (r < 0)
			return r;
	}
	return 0;
}

static void print_lists(struct cpu_partition *groups, struct arena *arena)
{
	groups->lists = arena_alloc(arena, (size_t)groups->count, sizeof(*groups->lists));
	for (int group = 0; group < groups->count; group++) {
		AUTO_BUF struct buf list = { 0 };

		partition_print(groups, group, &list);
		groups->lists[group] = arena_strdup(arena, list.data);
	}
}

/* A level may name one that comes before it here. */
static int read_levels(const struct topology_builder *b)
{
	int r = read_level(b, LEVEL_SOCKET, LEVEL_SOCKET);

	if (r < 0)
		return r;
	r = read_nodes(b);
	if (r < 0)
		return r;
	r = read_level(b, LEVEL_DIE, LEVEL_SOCKET);
	if (r < 0)
		return r;
	r = read_level(b, LEVEL_CLUSTER, LEVEL_CORE);
	if (r < 0)
		return r;
	r = read_level(b, LEVEL_BOOK, LEVEL_MACHINE);
	if (r < 0)
		return r;
	r = read_level(b, LEVEL_DRAWER, LEVEL_MACHINE);
	if (r < 0)
		return r;
	return read_ids(b);
}

int topology_build(const struct document *document, struct arena *arena, struct topology *ret,
		   struct error *err)
{
	struct topology_builder b = { .machine = document_machine(document),
				      .section = document_find(document, SECTION_TOPOLOGY, ""),
				      .topology = ret,
				      .arena = arena,
				      .err = err };
	int r = read_cpus(&b);

	if (r < 0)
		return r;
	r = read_levels(&b);
	if (r < 0)
		return r;
	r = caches_build(document, arena, ret, err);
	if (r < 0)
		return r;
	r = numa_build(document, arena, ret, err);
	if (r < 0)
		return r;
	for (enum level level = LEVEL_CLUSTER; level < LEVELS; level++)
		print_lists(&ret->levels[level], arena);
	return read_classes(&b, document);
}
