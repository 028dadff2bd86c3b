#include "capture/infer/summary_files.h"

#include "capture/cpu_tree.h"
#include "capture/infer/architecture.h"
#include "capture/infer/cores.h"
#include "capture/infer/cpu_lists.h"

enum {
	E_CORES_ON_AN_L2 = 4,
	SMALLEST_CACHE_STEP = 4, /* In KiB. */
};

/* The online CPUs, by socket and then by core. */
struct core_order {
	struct cpuset cpus;
	int cores;
	int sockets;
	int rank_of_core[MAX_CPUS]; /* These three are by CPU. */
	int rank_of_cpu[MAX_CPUS];
	int64_t instance[MAX_CPUS];
};

struct cpuset summary_kind_cpus(const struct dump *dump, int kind)
{
	const struct cpu_summary *summary = &dump->summary;
	struct cpuset found = { 0 };
	struct cpuset present;
	int first = 0;
	int rank = 0;

	for (int earlier = 0; earlier < kind; earlier++)
		first += summary_cpus_of_kind(summary, earlier);
	dump_present_cpus(dump, &present);
	CPUSET_EACH(cpu, &present) {
		if (rank >= first && (kind == summary->last_kind ||
				      rank < first + summary_cpus_of_kind(summary, kind)))
			cpuset_add(&found, cpu);
		rank++;
	}
	return found;
}

static int compare_keys(const void *a, const void *b)
{
	const int64_t x = *(const int64_t *)a;
	const int64_t y = *(const int64_t *)b;

	if (x == y)
		return 0;
	return x < y ? -1 : 1;
}

static void order_cores(const struct dump *dump, struct core_order *order)
{
	AUTO_VEC VEC(int64_t) keys = { 0 };

	CPUSET_EACH(cpu, &order->cpus)
		VEC_PUSH(&keys, dump_core_key(dump, cpu) * MAX_CPUS + cpu);
	VEC_SORT(&keys, compare_keys);
	for (size_t i = 0; i < keys.n; i++) {
		const int64_t core = keys.at[i] / MAX_CPUS;
		const int64_t previous = i ? keys.at[i - 1] / MAX_CPUS : -MAX_CPUS;

		if (core != previous)
			order->cores++;
		if (core / MAX_CPUS != previous / MAX_CPUS)
			order->sockets++;
		order->rank_of_core[keys.at[i] % MAX_CPUS] = order->cores - 1;
		order->rank_of_cpu[keys.at[i] % MAX_CPUS] = (int)i;
	}
}

/*
 * An Intel hybrid's P-cores have two threads where any core does. Otherwise, each has an L2 cache
 * of its own.
 */
static int count_big_cores(const struct dump *dump, const struct core_order *order, int l2_caches)
{
	const int cpus = cpuset_count(&order->cpus);
	const int saved = order->cores - l2_caches;

	if (cpus > order->cores)
		return cpus < 2 * order->cores ? cpus - order->cores : 0;
	if (!streq(text_or_empty(dump->summary.values[0][SUMMARY_VENDOR]), "GenuineIntel") ||
	    saved % (E_CORES_ON_AN_L2 - 1))
		return 0;
	return order->cores - saved / (E_CORES_ON_AN_L2 - 1) * E_CORES_ON_AN_L2;
}

static void deal_instances(const struct dump *dump, struct core_order *order, const char *name,
			   int instances)
{
	const int big = streq(name, "L2") && instances < order->cores
				? count_big_cores(dump, order, instances)
				: 0;
	const int cpus = cpuset_count(&order->cpus);

	CPUSET_EACH(cpu, &order->cpus) {
		const int core = order->rank_of_core[cpu];

		if (instances > order->cores)
			order->instance[cpu] = order->rank_of_cpu[cpu] * instances / cpus;
		else if (big <= 0 || big >= instances)
			order->instance[cpu] = core * instances / order->cores;
		else if (core < big)
			order->instance[cpu] = core;
		else
			order->instance[cpu] =
				MIN(big + (core - big) / E_CORES_ON_AN_L2, instances - 1);
	}
	for (int kind = 0; kind < instances && instances == dump->summary.last_kind + 1; kind++) {
		const struct cpuset of_kind = summary_kind_cpus(dump, kind);

		CPUSET_EACH(cpu, &of_kind)
			order->instance[cpu] = kind;
	}
}

/* lscpu rounds a total to a tenth of its unit. Gives the roundest size that adds up to it, or 0. */
static uint64_t find_even_size(uint64_t total, uint64_t instances)
{
	const uint64_t unit = total >= BIT(20) ? BIT(20) : BIT(10);
	const uint64_t error = total >= unit ? unit / 20 : 0;

	for (uint64_t step = BIT(30); step >= SMALLEST_CACHE_STEP; step /= 2) {
		const uint64_t size = (total + error) / instances / step * step;

		if (size * instances + error >= total)
			return size;
	}
	return 0;
}

static uint64_t size_of_instance(const struct summary_cache *cache, uint64_t instances,
				 uint64_t index)
{
	const uint64_t even = find_even_size(cache->kib, instances);

	if (!cache->is_total)
		return cache->kib;
	if (even)
		return even;
	/* The instances differ, and nothing says how. At least their sum is right. */
	if (index < cache->kib % instances)
		return cache->kib / instances + 1;
	return cache->kib / instances;
}

static void put_cache(struct dump *dump, struct core_order *order, int index)
{
	const struct summary_cache *cache = &dump->summary.caches[index];
	struct cpuset rest = order->cpus;
	int instances = cache->instances;
	struct cpuset group;

	if (!instances)
		instances = cache->name[1] < '3' ? order->cores : order->sockets;
	instances = MIN(instances, cpuset_count(&order->cpus));
	deal_instances(dump, order, cache->name, instances);
	for (uint64_t n = 0; cpus_next_group(&rest, order->instance, &group) >= 0; n++)
		cpu_tree_put_cache(dump, &group, index, cache->name,
				   size_of_instance(cache, (uint64_t)instances, n));
}

static void put_caches(struct dump *dump)
{
	AUTO_FREE struct core_order *order = xcalloc(1, sizeof(*order));
	const bool is_s390 = dump_architecture(dump) == ARCH_S390;

	if (!dump->summary.cache_count || !dump_online_cpus(dump, &order->cpus) ||
	    dump_find(dump, CPU_PATH "/cpu0/cache/index0/size"))
		return;
	order_cores(dump, order);
	/* IBM Z shows its shared caches only in /proc/cpuinfo. */
	for (int index = 0; index < dump->summary.cache_count; index++)
		if (!is_s390 || dump->summary.caches[index].name[1] < '3')
			put_cache(dump, order, index);
	dump->topology_is_partial = true;
	dump_note(dump,
		  "inferred: the size of each cache and which CPUs share it, from lscpu's totals");
}

static void put_frequency(struct dump *dump, int kind, enum summary_field field, double share,
			  const char *path)
{
	AUTO_FREE char *number = xstrdup(text_or_empty(dump->summary.values[kind][field]));
	const struct cpuset cpus = summary_kind_cpus(dump, kind);
	double mhz;

	/* Some locales write a comma. */
	if (strchr(number, ','))
		*strchr(number, ',') = '.';
	if (share <= 0 || !parse_double(number, &mhz))
		return;

	AUTO_FREE char *khz = xasprintf("%.0f", mhz * share * 1000);

	cpu_tree_put_each(dump, &cpus, path, khz);
}

void infer_summary_files(struct dump *dump)
{
	put_caches(dump);
	for (int kind = 0; kind <= dump->summary.last_kind; kind++) {
		const long percent = strtol(
			text_or_empty(dump->summary.values[kind][SUMMARY_SCALING]), NULL, 10);

		put_frequency(dump, kind, SUMMARY_MAX_MHZ, (double)percent / 100,
			      "cpufreq/scaling_cur_freq");
		put_frequency(dump, kind, SUMMARY_MAX_MHZ, 1, "cpufreq/cpuinfo_max_freq");
		put_frequency(dump, kind, SUMMARY_MIN_MHZ, 1, "cpufreq/cpuinfo_min_freq");
	}
}
