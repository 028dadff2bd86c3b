#include "capture/infer/cpu_lists.h"

#include "capture/cpu_tree.h"
#include "capture/infer/stanzas.h"

static bool read_either(const struct dump *dump, const char *first, const char *second,
			struct cpuset *ret)
{
	const struct tree_node *directory = dump_find(dump, CPU_PATH);

	return (dump_list(directory, first, ret) && cpuset_count(ret)) ||
	       (dump_list(directory, second, ret) && cpuset_count(ret));
}

bool dump_present_cpus(const struct dump *dump, struct cpuset *ret)
{
	return read_either(dump, "present", "online", ret);
}

bool dump_online_cpus(const struct dump *dump, struct cpuset *ret)
{
	return read_either(dump, "online", "present", ret);
}

int summary_cpus_of_kind(const struct cpu_summary *summary, int kind)
{
	int64_t count = summary_count(summary, kind, SUMMARY_CLUSTERS);

	if (!count)
		count = MAX(summary_count(summary, kind, SUMMARY_SOCKETS), 1);
	count *= summary_count(summary, kind, SUMMARY_CORES);
	count *= MAX(summary_count(summary, kind, SUMMARY_THREADS), 1);
	return (int)MIN(count, MAX_CPUS);
}

static struct cpuset summary_list(const struct cpu_summary *summary, enum summary_field field)
{
	struct error ignored;
	struct cpuset cpus;

	if (cpuset_parse(text_or_empty(summary->values[0][field]), &cpus, &ignored) < 0)
		return (struct cpuset){ 0 };
	return cpus;
}

/* The least number of CPUs that holds all that the dump speaks of; 0 if only PMUs do. */
static int count_mentioned(const struct dump *dump)
{
	AUTO_VEC struct cpu_stanzas stanzas = stanzas_parse(dump);
	struct cpuset listed;
	int siblings = 0;
	int count = 0;

	for (int kind = 0; kind <= dump->summary.last_kind; kind++)
		count += summary_cpus_of_kind(&dump->summary, kind);
	TREE_EACH(node, dump_directory(dump, NODE_PATH))
		if (dump_list(node, "cpulist", &listed))
			count = MAX(count, cpuset_last(&listed) + 1);
	/* The first stanza alone, with no count in it, is more often an excerpt than a machine. */
	if (!count && stanzas.n == 1 && stanzas.at->cpu == 0 && stanzas.at->siblings < 0)
		return 0;
	VEC_EACH(stanza, &stanzas) {
		siblings = MAX(siblings, stanza->siblings);
		count = MAX(count, stanza->cpu + 1);
		/*
		 * A virtual machine may number its sockets with gaps, but then it shows few CPUs on
		 * each.
		 */
		if (stanza->siblings > 1)
			count = MAX(count, (MAX(stanza->socket_id, 0) + 1) * stanza->siblings);
	}
	if (!count)
		return 0;
	count = MAX(count, dump_last_pmu_cpu(dump) + 1);
	if (siblings && count % siblings)
		count += siblings - count % siblings;
	return MIN(count, MAX_CPUS);
}

/* Whether /proc/cpuinfo shows as many CPUs as its sockets have. @ret gets them. */
static bool cpuinfo_is_whole(const struct dump *dump, struct cpuset *ret)
{
	AUTO_VEC struct cpu_stanzas stanzas = stanzas_parse(dump);
	struct cpuset sockets = { 0 };
	int64_t expected = 0;

	*ret = (struct cpuset){ 0 };
	VEC_EACH(stanza, &stanzas) {
		if (stanza->socket_id < 0 || stanza->siblings < 1)
			return false;
		if (!cpuset_has(&sockets, stanza->socket_id))
			expected += stanza->siblings;
		cpuset_add(&sockets, stanza->socket_id);
		cpuset_add(ret, stanza->cpu);
	}
	return cpuset_has(ret, 0) && expected == cpuset_count(ret) &&
	       dump_last_pmu_cpu(dump) <= cpuset_last(ret);
}

/* A copy of sysfs has a directory for each CPU, and a text only for those that it mentions. */
static bool has_all_directories(const struct dump *dump)
{
	return !dump->topology_is_partial && dump_find(dump, CPU_PATH "/cpu0") &&
	       dump_find(dump, CPU_PATH "/cpu1");
}

void infer_cpu_lists(struct dump *dump)
{
	struct cpuset online = summary_list(&dump->summary, SUMMARY_ONLINE);
	const struct cpuset offline = summary_list(&dump->summary, SUMMARY_OFFLINE);
	int count = summary_count(&dump->summary, 0, SUMMARY_CPUS);
	struct cpuset present;

	if (dump_find(dump, CPU_PATH "/online") || dump_find(dump, CPU_PATH "/present"))
		return;
	if (!count && !cpuset_count(&online)) {
		if (has_all_directories(dump))
			return;
		if (summary_cpus_of_kind(&dump->summary, 0) || !cpuinfo_is_whole(dump, &online)) {
			online = (struct cpuset){ 0 };
			count = count_mentioned(dump);
			if (!count)
				return;
			dump_note(
				dump,
				"inferred: CPUs 0-%d, the fewest that hold all that the dump speaks of",
				count - 1);
		} else {
			count = cpuset_last(&online) + 1;
		}
	}
	present = online;
	cpuset_unite(&present, &offline);
	for (int cpu = 0; cpu < count && cpuset_count(&present) < count; cpu++)
		cpuset_add(&present, cpu);
	if (!cpuset_count(&online)) {
		online = present;
		cpuset_subtract(&online, &offline);
	}
	cpu_tree_put_list(dump, &present, CPU_PATH "/present");
	cpu_tree_put_list(dump, &online, CPU_PATH "/online");
}
