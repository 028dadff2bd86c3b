#include "capture/emit/dump_topology.h"

#include "capture/emit/ini.h"

enum {
	CPUS_OF_A_GUESS = 4
};

void dump_topology_free(struct dump_topology *topo)
{
	arena_free(&topo->arena);
}

/* Reads a list such as cpu/online, and says whether the dump has a usable one. */
static bool read_cpu_list(struct dump *dump, const char *name, struct profile_text *text,
			  struct cpuset *ret)
{
	const struct tree_node *directory = dump_find(dump, CPU_PATH);
	const struct tree_node *file = tree_child(directory, name);

	if (dump_list(directory, name, ret) && cpuset_count(ret))
		return true;
	if (file) {
		dump_note(dump, "warning: cpu/%s is no list of CPUs; kept as it is", name);
		profile_text_put_sys_file(text, dump, file);
	}
	return false;
}

/* Enough CPUs for all that the dump speaks of. */
static void guess_cpus(struct dump_topology *topo, const struct cpuset *seen)
{
	int last = cpuset_last(seen);

	if (last < 0)
		last = CPUS_OF_A_GUESS - 1;
	last = MAX(last, dump_last_pmu_cpu(topo->dump));
	for (int cpu = 0; cpu <= last; cpu++)
		cpuset_add(&topo->present, cpu);
	dump_note(topo->dump, "guessed: CPUs 0-%d, since the dump does not list them", last);
}

/* @seen gets the CPUs that have a directory, or that a node lists. */
static void find_directories(struct dump_topology *topo, struct cpuset *seen)
{
	struct cpuset listed;

	topo->cpu_directories = arena_alloc(&topo->arena, MAX_CPUS, sizeof(void *));
	TREE_EACH(directory, dump_directory(topo->dump, CPU_PATH)) {
		const int cpu = name_number(directory->name, "cpu", MAX_CPUS);

		if (cpu >= 0) {
			topo->cpu_directories[cpu] = directory;
			cpuset_add(seen, cpu);
		}
	}
	TREE_EACH(directory, dump_directory(topo->dump, NODE_PATH))
		if (dump_list(directory, "cpulist", &listed))
			cpuset_unite(seen, &listed);
}

static bool says_offline(const struct tree_node *cpu_directory)
{
	int64_t state;

	return dump_number(cpu_directory, "online", &state) && state == 0;
}

void dump_topology_find_cpus(struct dump_topology *topo, struct profile_text *text)
{
	const bool has_online = read_cpu_list(topo->dump, "online", text, &topo->online);
	struct cpuset seen = { 0 };

	find_directories(topo, &seen);
	if (!read_cpu_list(topo->dump, "present", text, &topo->present)) {
		if (has_online)
			topo->present = seen;
		else
			guess_cpus(topo, &seen);
	}
	cpuset_unite(&topo->present, &topo->online);
	CPUSET_EACH(cpu, &topo->present)
		if (!has_online && !says_offline(topo->cpu_directories[cpu]))
			cpuset_add(&topo->online, cpu);
	if (!cpuset_count(&topo->online))
		topo->online = topo->present;
	topo->cpu_limit = cpuset_last(&topo->present) + 1;
}

void emit_cpu_lists(const struct dump_topology *topo, struct profile_text *text)
{
	struct cpuset offline = topo->present;
	struct cpuset possible;

	cpuset_subtract(&offline, &topo->online);
	if (cpuset_count(&offline)) {
		ini_put_cpus(&text->machine, "offline", &offline);
		dump_note(topo->dump, "guessed: the cores and caches of the offline CPUs");
	}
	read_cpu_list(topo->dump, "possible", text, &possible);
	cpuset_unite(&possible, &topo->present);
	if (!cpuset_equal(&possible, &topo->present))
		ini_put_cpus(&text->machine, "possible", &possible);
}
