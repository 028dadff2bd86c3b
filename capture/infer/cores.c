#include "capture/infer/cores.h"

#include "capture/cpu_tree.h"
#include "capture/infer/architecture.h"
#include "capture/infer/cpu_lists.h"
#include "capture/infer/stanzas.h"

/* How the CPUs are to be dealt out. */
struct core_layout {
	struct cpuset cpus;
	int count;
	int threads;
	int cores; /* In all. */
	int sockets;
	int clusters;
	bool is_adjacent;      /* A core's threads are numbered in a row. */
	bool alternates;       /* Neighbouring cores are on different sockets. */
	int nodes;             /* Those with CPUs. */
	int node_of[MAX_CPUS]; /* By CPU: the rank of its node among those. */
	int64_t core_of[MAX_CPUS];
	int64_t group_of[MAX_CPUS];
};

static const struct tree_node *topology_of(const struct dump *dump, int cpu)
{
	AUTO_FREE char *path = xasprintf(CPU_PATH "/cpu%d/topology", cpu);

	return dump_find(dump, path);
}

static bool read_siblings(const struct tree_node *topology, struct cpuset *ret)
{
	return (dump_list(topology, "core_cpus_list", ret) ||
		dump_list(topology, "thread_siblings_list", ret)) &&
	       cpuset_count(ret);
}

int64_t dump_core_key(const struct dump *dump, int cpu)
{
	const struct tree_node *topology = topology_of(dump, cpu);
	struct cpuset siblings;
	int64_t socket;

	if (!dump_number(topology, "physical_package_id", &socket) || socket < 0 ||
	    socket > INT32_MAX)
		socket = 0;
	if (read_siblings(topology, &siblings))
		cpu = cpuset_next(&siblings, 0);
	return socket * MAX_CPUS + cpu;
}

struct cpuset dump_cpus_with_siblings(const struct dump *dump)
{
	struct cpuset found = { 0 };
	struct cpuset siblings;
	struct cpuset online;

	dump_online_cpus(dump, &online);
	CPUSET_EACH(cpu, &online)
		if (read_siblings(topology_of(dump, cpu), &siblings) && cpuset_count(&siblings) > 1)
			cpuset_add(&found, cpu);
	return found;
}

/* Each group's id is its number in @ids. */
static void put_groups(struct dump *dump, enum level level, const struct cpuset *cpus,
		       const int64_t *ids)
{
	struct cpuset rest = *cpus;
	struct cpuset group;

	for (int first; (first = cpus_next_group(&rest, ids, &group)) >= 0;)
		cpu_tree_put_group(dump, level, &group, (int)(ids[first] % MAX_CPUS));
}

/* Says whether /proc/cpuinfo has the ids of every online CPU. */
static bool take_ids(struct dump *dump, const struct cpu_stanzas *stanzas,
		     const struct cpuset *online)
{
	AUTO_FREE int64_t *sockets = xcalloc(MAX_CPUS, sizeof(*sockets));
	AUTO_FREE int64_t *cores = xcalloc(MAX_CPUS, sizeof(*cores));
	struct cpuset missing = *online;

	VEC_EACH(stanza, stanzas) {
		if (stanza->socket_id < 0 || stanza->core_id < 0)
			continue;
		sockets[stanza->cpu] = stanza->socket_id;
		cores[stanza->cpu] = (int64_t)stanza->socket_id * MAX_CPUS + stanza->core_id;
		cpuset_remove(&missing, stanza->cpu);
	}
	if (cpuset_count(&missing))
		return false;
	put_groups(dump, LEVEL_SOCKET, online, sockets);
	put_groups(dump, LEVEL_CORE, online, cores);
	dump_note(dump, "inferred: the cores and sockets, from the ids in /proc/cpuinfo");
	return true;
}

static int divide_up(int dividend, int divisor)
{
	return (dividend + divisor - 1) / divisor;
}

/* Says whether the summary or a stanza gives any count. */
static bool find_counts(struct dump *dump, const struct cpu_stanzas *stanzas,
			struct core_layout *layout)
{
	const struct cpu_summary *summary = &dump->summary;
	int cores_each = summary_count(summary, 0, SUMMARY_CORES);
	struct cpuset present;

	layout->threads = summary_count(summary, 0, SUMMARY_THREADS);
	layout->sockets = summary_count(summary, 0, SUMMARY_SOCKETS);
	layout->clusters = summary_count(summary, 0, SUMMARY_CLUSTERS);
	if (!cores_each && stanzas->n && stanzas->at->cores > 0 &&
	    stanzas->at->siblings >= stanzas->at->cores) {
		cores_each = stanzas->at->cores;
		layout->threads = divide_up(stanzas->at->siblings, cores_each);
	}
	if (!cores_each && !layout->threads && !layout->sockets)
		return false;

	/* lscpu counts cores whose CPUs are partly offline, but not threads that are off on all. */
	dump_present_cpus(dump, &present);
	if (cpuset_count(&present) == summary_cpus_of_kind(summary, 0))
		layout->cpus = present;
	layout->count = cpuset_count(&layout->cpus);
	layout->threads = MIN(MAX(layout->threads, 1), layout->count);
	layout->cores = divide_up(layout->count, layout->threads);
	if (summary->last_kind) {
		layout->sockets = 1;
		layout->clusters = 0;
	} else if (cores_each && !layout->clusters) {
		/* IBM Z gives the sockets of a whole book, however few of them a guest has. */
		if (!layout->sockets || summary_count(summary, 0, SUMMARY_BOOKS))
			layout->sockets = divide_up(layout->cores, cores_each);
		/* On a hybrid, lscpu gives the threads of the cores that have most. */
		if (layout->threads == 2 && dump_architecture(dump) == ARCH_X86)
			layout->cores = MIN(MAX(layout->cores, cores_each * layout->sockets),
					    layout->count);
	}
	layout->sockets = MIN(MAX(layout->sockets, 1), layout->cores);
	layout->clusters = MIN(layout->clusters, layout->cores);
	return true;
}

static void find_nodes(const struct dump *dump, struct core_layout *layout)
{
	struct cpuset listed;

	for (int id = 0; id < MAX_NODES; id++) {
		AUTO_FREE char *path = xasprintf(NODE_PATH "/node%d/cpulist", id);

		if (!dump_list(dump->tree->root, path, &listed) || !cpuset_count(&listed))
			continue;
		CPUSET_EACH(cpu, &listed)
			layout->node_of[cpu] = layout->nodes;
		layout->nodes++;
	}
}

static void deal_cores(struct core_layout *layout)
{
	/* These have all their threads. The rest, which come last, have one. */
	const int full_cores =
		layout->threads > 1 ? (layout->count - layout->cores) / (layout->threads - 1) : 0;
	int rank = 0;

	CPUSET_EACH(cpu, &layout->cpus) {
		if (!layout->is_adjacent)
			layout->core_of[cpu] = rank % layout->cores;
		else if (layout->threads != 2 || rank < full_cores * 2)
			layout->core_of[cpu] = rank / layout->threads;
		else
			layout->core_of[cpu] = rank - full_cores;
		rank++;
	}
}

static bool splits_a_core_between_nodes(const struct core_layout *layout)
{
	AUTO_FREE int *node_plus_one = xcalloc(MAX_CPUS, sizeof(*node_plus_one));

	CPUSET_EACH(cpu, &layout->cpus) {
		int *known = &node_plus_one[layout->core_of[cpu]];

		if (*known && *known != layout->node_of[cpu] + 1)
			return true;
		*known = layout->node_of[cpu] + 1;
	}
	return false;
}

/* Most x86 firmware numbers every core's first thread, then the second. What a dump shows wins. */
static void choose_numbering(struct dump *dump, const struct cpu_stanzas *stanzas,
			     struct core_layout *layout)
{
	const struct cpu_stanza *first = stanzas->at;
	struct cpuset siblings;

	layout->is_adjacent = dump_architecture(dump) != ARCH_X86 ||
			      layout->cores * layout->threads != layout->count;
	if (stanzas->n > 1 && first[0].cpu == 0 && first[1].cpu == 1 && first[1].core_id >= 0) {
		layout->alternates = first[0].socket_id != first[1].socket_id;
		layout->is_adjacent = !layout->alternates && first[0].core_id == first[1].core_id;
	}
	if (read_siblings(topology_of(dump, 0), &siblings))
		layout->is_adjacent = cpuset_has(&siblings, 1);
	deal_cores(layout);
	if (splits_a_core_between_nodes(layout)) {
		layout->is_adjacent = !layout->is_adjacent;
		deal_cores(layout);
	}
}

/* Puts the cores into @count groups, along the nodes where their number allows it. */
static void deal_groups(struct core_layout *layout, int count)
{
	CPUSET_EACH(cpu, &layout->cpus) {
		if (layout->nodes && layout->nodes % count == 0)
			layout->group_of[cpu] = layout->node_of[cpu] / (layout->nodes / count);
		else if (layout->alternates)
			layout->group_of[cpu] = layout->core_of[cpu] % count;
		else
			layout->group_of[cpu] = layout->core_of[cpu] * count / layout->cores;
	}
}

/* The ids of cores start over on each socket. */
static void put_cores(struct dump *dump, const struct core_layout *layout)
{
	AUTO_FREE int *next_id = xcalloc(MAX_CPUS, sizeof(*next_id));
	struct cpuset rest = layout->cpus;
	struct cpuset core;

	for (int first; (first = cpus_next_group(&rest, layout->core_of, &core)) >= 0;)
		cpu_tree_put_group(dump, LEVEL_CORE, &core, next_id[layout->group_of[first]]++);
}

static void put_layout(struct dump *dump, struct core_layout *layout)
{
	static const struct {
		enum summary_field field;
		enum level level;
	} above_sockets[] = {
		{ .field = SUMMARY_BOOKS, .level = LEVEL_BOOK },
		{ .field = SUMMARY_DRAWERS, .level = LEVEL_DRAWER },
	};

	deal_groups(layout, layout->sockets);
	put_groups(dump, LEVEL_SOCKET, &layout->cpus, layout->group_of);
	put_cores(dump, layout);
	if (layout->clusters) {
		deal_groups(layout, layout->clusters);
		put_groups(dump, LEVEL_CLUSTER, &layout->cpus, layout->group_of);
	}
	for (size_t i = 0; i < ARRAY_SIZE(above_sockets); i++)
		if (summary_count(&dump->summary, 0, above_sockets[i].field))
			cpu_tree_put_group(dump, above_sockets[i].level, &layout->cpus, 0);
}

static bool all_have_topology(const struct dump *dump, const struct cpuset *cpus)
{
	CPUSET_EACH(cpu, cpus)
		if (!topology_of(dump, cpu))
			return false;
	return true;
}

void infer_cores(struct dump *dump)
{
	AUTO_FREE struct core_layout *layout = xcalloc(1, sizeof(*layout));
	AUTO_VEC struct cpu_stanzas stanzas = stanzas_parse(dump);

	if (!dump_online_cpus(dump, &layout->cpus) || all_have_topology(dump, &layout->cpus))
		return;
	if (take_ids(dump, &stanzas, &layout->cpus)) {
		dump->topology_is_partial = true;
		return;
	}
	if (!find_counts(dump, &stanzas, layout))
		return;
	find_nodes(dump, layout);
	choose_numbering(dump, &stanzas, layout);
	put_layout(dump, layout);
	dump->topology_is_partial = true;
	dump->cpuinfo_is_pattern = true;
	dump_note(dump,
		  "inferred: which of the %d CPUs share a core or a socket, from their counts",
		  layout->count);
}
