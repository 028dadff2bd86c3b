#include "emu/machine/pmu.h"

#include <inttypes.h>

#include "base/text.h"

void pmu_print_config(const struct config *config, struct buf *out)
{
	buf_printf(out, "%s=0x%" PRIx64, config_names[0], config->words[0]);
	for (int word = 1; word < CONFIG_WORDS; word++)
		if (config->words[word])
			buf_printf(out, ",%s=0x%" PRIx64, config_names[word], config->words[word]);
}

bool pmu_lost_event(const struct pmu_def *def, const char *name)
{
	AUTO_FREE char *path = xasprintf("events/%s", name);

	return catalog_find_event(&def->catalog, name) || files_find_any(&def->files, path) ||
	       files_find_any(&def->files, "events");
}

bool pmu_serves(const struct topology *topology, const struct pmu *pmu, int cpu)
{
	return cpuset_has(&topology->present, cpu) &&
	       topology->levels[pmu->def->per].of[cpu] == pmu->unit;
}

static void add_first_online(const struct topology *topology, const struct pmu *pmu,
			     const struct cpuset *online, int group, struct cpuset *set)
{
	const struct cpu_partition *scope = &topology->levels[pmu->def->scope];

	for (int32_t i = scope->start[group]; i < scope->start[group + 1]; i++)
		if (cpuset_has(online, scope->cpus[i]) &&
		    pmu_serves(topology, pmu, scope->cpus[i])) {
			cpuset_add(set, scope->cpus[i]);
			return;
		}
}

/* An offline CPU hands its place to another of the same scope, as the drivers' hotplug code does.
 */
static void add_given_cpumask(const struct topology *topology, const struct pmu *pmu,
			      const struct cpuset *online, struct cpuset *set)
{
	const struct cpu_partition *scope = &topology->levels[pmu->def->scope];

	CPUSET_EACH(cpu, pmu->def->cpumask) {
		if (cpuset_has(online, cpu) || !cpuset_has(&topology->present, cpu))
			cpuset_add(set, cpu);
		else
			add_first_online(topology, pmu, online, scope->of[cpu], set);
	}
}

/* One CPU for each group of the PMU's scope that the instance serves. */
static void add_default_cpumask(const struct topology *topology, const struct pmu *pmu,
				const struct cpuset *online, struct cpuset *set)
{
	const struct cpu_partition *scope = &topology->levels[pmu->def->scope];
	const struct cpu_partition *per = &topology->levels[pmu->def->per];
	int last_group = -1;

	if (pmu->def->per == LEVEL_MACHINE) {
		for (int group = 0; group < scope->count; group++)
			add_first_online(topology, pmu, online, group, set);
		return;
	}
	for (int32_t i = per->start[pmu->unit]; i < per->start[pmu->unit + 1]; i++) {
		const int group = scope->of[per->cpus[i]];

		if (group != last_group)
			add_first_online(topology, pmu, online, group, set);
		last_group = group;
	}
}

bool pmu_cpumask(const struct topology *topology, const struct pmu *pmu,
		 const struct cpuset *online, struct cpuset *ret)
{
	*ret = (struct cpuset){ 0 };
	if (pmu->def->cpumask)
		add_given_cpumask(topology, pmu, online, ret);
	else if (pmu->def->has_cpumask)
		add_default_cpumask(topology, pmu, online, ret);
	return pmu->def->has_cpumask;
}

bool pmu_cpus(const struct topology *topology, const struct pmu *pmu, const struct cpuset *online,
	      struct cpuset *ret)
{
	struct cpuset offline = topology->present;

	*ret = (struct cpuset){ 0 };
	if (!pmu->def->cpus)
		return false;
	*ret = *pmu->def->cpus;
	cpuset_subtract(&offline, online);
	cpuset_subtract(ret, &offline);
	return true;
}

static bool fill_placeholder(const void *context, const char *name, struct buf *out)
{
	const struct pmu_place *place = context;
	const struct topology *topology = place->topology;
	const struct pmu *pmu = place->pmu;
	const struct cpu_partition *per = &topology->levels[pmu->def->per];
	const int cpu = partition_leader(per, pmu->unit);

	if (strcaseeq(name, "n"))
		buf_printf(out, "%d", pmu->number);
	else if (strcaseeq(name, "i"))
		buf_printf(out, "%d", pmu->index);
	else if (strcaseeq(name, "socket"))
		buf_printf(out, "%d", topology_id(topology, LEVEL_SOCKET, cpu));
	else if (strcaseeq(name, "node"))
		buf_printf(out, "%d", topology_id(topology, LEVEL_NODE, cpu));
	else if (strcaseeq(name, "cpus"))
		buf_puts(out, per->lists[pmu->unit]);
	else
		return false;
	return true;
}

struct placeholders pmu_placeholders(const struct pmu_place *place)
{
	return (struct placeholders){ .fill = fill_placeholder,
				      .context = place,
				      .turn = place->pmu->turn };
}

char *pmu_file_line(const struct topology *topology, const struct pmu *pmu, const char *path)
{
	const struct file *file = files_find(&pmu->def->files, path);
	const struct pmu_place place = { .topology = topology, .pmu = pmu };
	const struct placeholders placeholders = pmu_placeholders(&place);
	AUTO_BUF struct buf content = { 0 };
	struct error ignored;

	if (!file || !file_has_content(file) ||
	    file_content(file, &placeholders, &content, &ignored) < 0)
		return NULL;
	return xstrdup(text_trim(content.data));
}
