#include "capture/emit/cpu_groups.h"

void cpu_groups_add(const struct dump_topology *topo, int32_t *of, int cpu,
		    const struct cpuset *mates)
{
	of[cpu] = cpu;
	CPUSET_EACH(mate, mates)
		if (cpuset_has(&topo->present, mate) && of[mate] < 0)
			of[mate] = cpu;
}

bool cpu_groups_agrees(const struct dump_topology *topo, const int32_t *of, const int32_t *other,
		       const struct cpuset *among)
{
	/* Each maps a group to its counterpart plus one, so that 0 means not yet paired. */
	AUTO_FREE int32_t *forth = xcalloc(MAX_CPUS, sizeof(*forth));
	AUTO_FREE int32_t *back = xcalloc(MAX_CPUS, sizeof(*back));

	CPUSET_EACH(cpu, among) {
		if (!cpuset_has(&topo->online, cpu) || of[cpu] < 0)
			continue;
		if (!forth[of[cpu]] && !back[other[cpu]]) {
			forth[of[cpu]] = other[cpu] + 1;
			back[other[cpu]] = of[cpu] + 1;
		}
		if (forth[of[cpu]] != other[cpu] + 1)
			return false;
	}
	return true;
}

enum level cpu_groups_find_level(const struct dump_topology *topo, const int32_t *of,
				 const struct cpuset *among)
{
	static const enum level order[] = { LEVEL_CORE, LEVEL_SOCKET, LEVEL_DIE, LEVEL_CLUSTER };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		if (topo->levels[order[i]].of &&
		    cpu_groups_agrees(topo, of, topo->levels[order[i]].of, among))
			return order[i];
	return LEVELS;
}

static void join_mates(int32_t *of, const struct cpuset *among, const struct cpu_partition *mates)
{
	for (int group = 0; mates->of && group < mates->count; group++) {
		const int32_t *first = mates->cpus + mates->start[group];
		const int32_t *end = mates->cpus + mates->start[group + 1];
		int32_t known = -1;

		for (const int32_t *cpu = first; cpu < end && known < 0; cpu++)
			known = of[*cpu];
		for (const int32_t *cpu = first; cpu < end; cpu++)
			if (of[*cpu] < 0 && cpuset_has(among, *cpu))
				of[*cpu] = known;
	}
}

void cpu_groups_guess(const struct dump_topology *topo, int32_t *of, const struct cpuset *among)
{
	int32_t last = 0;

	join_mates(of, among, &topo->levels[LEVEL_CORE]);
	join_mates(of, among, &topo->levels[LEVEL_NODE]);
	/* CPUs before the first that has a group join that one; the others, the one before them. */
	CPUSET_EACH(cpu, among)
		if (of[cpu] >= 0) {
			last = of[cpu];
			break;
		}
	CPUSET_EACH(cpu, among) {
		if (of[cpu] < 0)
			of[cpu] = last;
		last = of[cpu];
	}
}

struct cpu_partition cpu_groups_finish(struct dump_topology *topo, const int32_t *of,
				       const struct cpuset *among)
{
	struct cpu_partition groups = { .of = partition_new_map(&topo->arena, topo->cpu_limit) };
	AUTO_FREE int32_t *seen = xcalloc(MAX_CPUS, sizeof(*seen));
	int32_t count = 0;

	CPUSET_EACH(cpu, among) {
		if (!seen[of[cpu]])
			seen[of[cpu]] = ++count;
		groups.of[cpu] = seen[of[cpu]] - 1;
	}
	partition_finish(&groups, &topo->arena, topo->cpu_limit);
	return groups;
}

static int size_of(const struct cpu_partition *groups, int group)
{
	return groups->start[group + 1] - groups->start[group];
}

static int first_of(const struct cpu_partition *groups, int group)
{
	return groups->cpus[groups->start[group]];
}

static int last_of(const struct cpu_partition *groups, int group)
{
	return groups->cpus[groups->start[group + 1] - 1];
}

/* Groups that one term describes. */
struct groups_term {
	int first;
	int count;
	int run;
	bool is_dealt;
	struct cpuset cpus;
};

static void gather(const struct cpu_partition *groups, struct groups_term *term)
{
	term->cpus = (struct cpuset){ 0 };
	for (int32_t i = groups->start[term->first]; i < groups->start[term->first + term->count];
	     i++)
		cpuset_add(&term->cpus, groups->cpus[i]);
}

/* The groups that start before the first one ends may have been dealt out with it. */
static bool try_dealt(const struct cpu_partition *groups, struct groups_term *term)
{
	const int first = term->first;
	int index = 0;

	while (first + term->count < groups->count &&
	       first_of(groups, first + term->count) < last_of(groups, first))
		term->count++;
	if (term->count == 1)
		return false;
	for (term->run = 1;
	     groups->cpus[groups->start[first] + term->run] < first_of(groups, first + 1);)
		term->run++;
	gather(groups, term);
	CPUSET_EACH(cpu, &term->cpus)
		if (groups->of[cpu] != first + index++ / term->run % term->count)
			return false;
	return true;
}

static void find_term(const struct cpu_partition *groups, int first, struct groups_term *term)
{
	*term = (struct groups_term){ .first = first, .count = 1, .is_dealt = true };
	if (try_dealt(groups, term))
		return;
	*term = (struct groups_term){ .first = first, .count = 1, .run = size_of(groups, first) };
	for (int next = first + 1; next < groups->count && size_of(groups, next) == term->run &&
				   first_of(groups, next) > last_of(groups, next - 1);
	     next++)
		term->count++;
	gather(groups, term);
}

void cpu_groups_put(struct buf *out, const struct cpu_partition *groups)
{
	struct groups_term term;

	for (int group = 0; group < groups->count; group += term.count) {
		find_term(groups, group, &term);
		if (group)
			buf_putc(out, ' ');
		cpuset_print_list(&term.cpus, out);
		if (term.count > 1 && (!term.is_dealt || term.run > 1))
			buf_printf(out, "/%d", term.run);
		if (term.is_dealt)
			buf_printf(out, "%%%d", term.count);
	}
}

/* A list of ids starts over when it runs out. */
static size_t shortest_period(const int32_t *ids, size_t count)
{
	for (size_t period = 1; period < count; period++)
		if (count % period == 0 &&
		    !memcmp(ids, ids + period, (count - period) * sizeof(*ids)))
			return period;
	return count;
}

void cpu_groups_put_ids(struct buf *out, const char *key, struct cpu_partition *groups,
			const int32_t *ids)
{
	AUTO_FREE bool *known = xcalloc((size_t)groups->count + 1, sizeof(*known));
	bool differs = false;
	int32_t highest = 0;

	for (int32_t i = 0; i < groups->start[groups->count]; i++) {
		const int cpu = groups->cpus[i];
		const int group = groups->of[cpu];

		if (known[group] || ids[cpu] == NO_ID)
			continue;
		known[group] = true;
		differs |= groups->ids[group] != ids[cpu];
		groups->ids[group] = ids[cpu];
		highest = MAX(highest, ids[cpu]);
	}
	if (!differs)
		return;
	for (int group = 0; group < groups->count; group++)
		if (!known[group]) {
			if (highest < INT32_MAX)
				highest++;
			groups->ids[group] = highest;
		}
	buf_printf(out, "%s = ", key);
	numbers_print(groups->ids, shortest_period(groups->ids, (size_t)groups->count), out);
	buf_putc(out, '\n');
}

int32_t cpu_groups_read_id(const struct tree_node *directory, const char *path)
{
	int64_t id;

	if (!dump_number(directory, path, &id) || id < -1 || id > INT32_MAX)
		return NO_ID;
	return (int32_t)id;
}
