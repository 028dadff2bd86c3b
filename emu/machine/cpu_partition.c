#include "emu/machine/cpu_partition.h"

#include "base/text.h"
#include "emu/profile/value.h"

int32_t *partition_new_map(struct arena *arena, int cpu_limit)
{
	int32_t *of = arena_alloc(arena, (size_t)cpu_limit, sizeof(*of));

	return memset(of, 0xff, (size_t)cpu_limit * sizeof(*of));
}

int32_t *partition_map_of(const struct numbers *of, struct arena *arena, int cpu_limit)
{
	int32_t *map = partition_new_map(arena, cpu_limit);

	for (size_t cpu = 0; cpu < MIN(of->n, (size_t)cpu_limit); cpu++)
		map[cpu] = of->at[cpu];
	return map;
}

void partition_finish(struct cpu_partition *groups, struct arena *arena, int cpu_limit)
{
	int32_t *of = groups->of;
	int32_t highest = 0;

	for (int cpu = 0; cpu < cpu_limit; cpu++)
		highest = MAX(highest, of[cpu]);

	AUTO_FREE int32_t *sizes = xcalloc((size_t)highest + 1, sizeof(*sizes));
	AUTO_FREE int32_t *renumbered = xcalloc((size_t)highest + 1, sizeof(*renumbered));

	for (int cpu = 0; cpu < cpu_limit; cpu++)
		if (of[cpu] >= 0)
			sizes[of[cpu]]++;
	groups->count = 0;
	groups->ids = arena_alloc(arena, (size_t)highest + 1, sizeof(int32_t));
	groups->start = arena_alloc(arena, (size_t)highest + 2, sizeof(int32_t));
	groups->cpus = arena_alloc(arena, (size_t)cpu_limit, sizeof(int32_t));
	for (int32_t old = 0; old <= highest; old++) {
		const int group = groups->count;

		if (!sizes[old])
			continue;
		renumbered[old] = group;
		groups->ids[group] = group;
		groups->count++;
		groups->start[group + 1] = groups->start[group] + sizes[old];
	}
	for (int cpu = 0; cpu < cpu_limit; cpu++) {
		const int32_t old = of[cpu];

		if (old < 0)
			continue;
		of[cpu] = renumbered[old];

		/* Now sizes[] counts the places that are still free, at the end of each group. */
		groups->cpus[groups->start[of[cpu] + 1] - sizes[old]] = cpu;
		sizes[old]--;
	}
}

void partition_copy(struct cpu_partition *groups, const struct cpu_partition *from,
		    const struct cpuset *among, struct arena *arena, int cpu_limit)
{
	groups->of = partition_new_map(arena, cpu_limit);
	for (int cpu = 0; cpu < cpu_limit; cpu++)
		if (cpuset_has(among, cpu))
			groups->of[cpu] = from->of[cpu];
	partition_finish(groups, arena, cpu_limit);
}

/* Cuts "/N" or "%N" off @term. */
static int cut_divisor(char *term, char sign, uint64_t *ret, struct error *err)
{
	char *at = strchr(term, sign);

	if (!at)
		return 0;
	*at++ = '\0';
	if (!parse_u64(at, ret) || !*ret || *ret > MAX_CPUS)
		return error_set(err, -EINVAL, "'%c%.40s' needs a number from 1 to %d", sign, at,
				 MAX_CPUS);
	return 0;
}

/* LIST[/RUN][%HANDS]: cuts the list into runs, and deals those out to the hands like cards. */
static int parse_term(char *term, struct numbers *of, int32_t *count, struct error *err)
{
	const int32_t first = *count;
	uint64_t run = strchr(term, '%') ? 1 : MAX_CPUS;
	uint64_t hands = MAX_CPUS;
	uint64_t index = 0;
	struct cpuset cpus;
	int r = cut_divisor(term, '%', &hands, err);

	if (r < 0)
		return r;
	r = cut_divisor(term, '/', &run, err);
	if (r < 0)
		return r;
	r = cpuset_parse(term, &cpus, err);
	if (r < 0)
		return r;
	CPUSET_EACH(cpu, &cpus) {
		while (of->n <= (size_t)cpu)
			VEC_PUSH(of, -1);
		if (of->at[cpu] >= 0)
			return error_set(err, -EINVAL, "CPU %d is in two groups", cpu);
		of->at[cpu] = first + (int32_t)(index++ / run % hands);
		*count = MAX(*count, of->at[cpu] + 1);
	}
	return 0;
}

int partition_parse(const struct entry *entry, struct numbers *of, struct error *err)
{
	AUTO_FREE char *copy = xstrdup(entry->value);
	char *rest = copy;
	int32_t count = 0;

	for (char *term; (term = text_next(&rest, SPACES));) {
		if (endswith(term, ","))
			return entry_error(
				err, entry,
				"a space starts a new group; drop the space or the comma after '%.40s'",
				term);
		if (parse_term(term, of, &count, err) < 0)
			return entry_error(err, entry, "%s", err->text);
	}
	if (!count)
		return entry_error(err, entry, "no CPU is listed");
	return 0;
}

int partition_read_ids(struct cpu_partition *groups, const struct entry *entry, struct arena *arena,
		       struct error *err)
{
	struct numbers ids = { 0 };
	const int r = value_numbers(entry, arena, &ids, err);

	if (r < 0 || !ids.n)
		return r;
	for (size_t group = 0; group < (size_t)groups->count; group++)
		groups->ids[group] = ids.at[group % ids.n];
	return 0;
}

int partition_leader(const struct cpu_partition *groups, int group)
{
	return groups->cpus[groups->start[group]];
}

bool partition_is_leader(const struct cpu_partition *groups, int cpu)
{
	return groups->of[cpu] >= 0 && partition_leader(groups, groups->of[cpu]) == cpu;
}

void partition_cpus(const struct cpu_partition *groups, int group, const struct cpuset *among,
		    struct cpuset *ret)
{
	*ret = (struct cpuset){ 0 };
	for (int32_t i = groups->start[group]; i < groups->start[group + 1]; i++)
		if (cpuset_has(among, groups->cpus[i]))
			cpuset_add(ret, groups->cpus[i]);
}

int partition_first(const struct cpu_partition *groups, int group, const struct cpuset *among)
{
	for (int32_t i = groups->start[group]; i < groups->start[group + 1]; i++)
		if (cpuset_has(among, groups->cpus[i]))
			return groups->cpus[i];
	return -1;
}

void partition_print(const struct cpu_partition *groups, int group, struct buf *out)
{
	numbers_print(groups->cpus + groups->start[group],
		      (size_t)(groups->start[group + 1] - groups->start[group]), out);
}
