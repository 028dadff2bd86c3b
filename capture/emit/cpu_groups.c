#include "capture/emit/cpu_groups.h"

void grouping_add(const struct lift *lift, int32_t *of, int cpu, const struct cpuset *mates)
{
	of[cpu] = cpu;
	CPUSET_EACH(mate, mates)
		if (cpuset_has(&lift->present, mate) && of[mate] < 0)
			of[mate] = cpu;
}

bool grouping_agrees(const struct lift *lift, const int32_t *of, const int32_t *other,
		     const struct cpuset *among)
{
	/* Each holds the other's group, plus one. */
	AUTO_FREE int32_t *forth = xcalloc(MAX_CPUS, sizeof(*forth));
	AUTO_FREE int32_t *back = xcalloc(MAX_CPUS, sizeof(*back));

	CPUSET_EACH(cpu, among) {
		if (!cpuset_has(&lift->online, cpu) || of[cpu] < 0)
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

enum level grouping_find_level(const struct lift *lift, const int32_t *of,
			       const struct cpuset *among)
{
	static const enum level order[] = { LEVEL_CORE, LEVEL_SOCKET, LEVEL_DIE, LEVEL_CLUSTER };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		if (lift->levels[order[i]].of &&
		    grouping_agrees(lift, of, lift->levels[order[i]].of, among))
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

void grouping_guess(const struct lift *lift, int32_t *of, const struct cpuset *among)
{
	int32_t last = -1;

	join_mates(of, among, &lift->levels[LEVEL_CORE]);
	join_mates(of, among, &lift->levels[LEVEL_NODE]);
	CPUSET_EACH(cpu, among)
		last = last < 0 ? of[cpu] : last;
	CPUSET_EACH(cpu, among)
		last = of[cpu] = of[cpu] < 0 ? MAX(last, 0) : of[cpu];
}

struct cpu_partition grouping_finish(struct lift *lift, const int32_t *of,
				     const struct cpuset *among)
{
	struct cpu_partition groups = { .of = partition_new_map(&lift->arena, lift->cpu_limit) };
	AUTO_FREE int32_t *seen = xcalloc(MAX_CPUS, sizeof(*seen));
	int32_t count = 0;

	CPUSET_EACH(cpu, among) {
		if (!seen[of[cpu]])
			seen[of[cpu]] = ++count;
		groups.of[cpu] = seen[of[cpu]] - 1;
	}
	partition_finish(&groups, &lift->arena, lift->cpu_limit);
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
struct term {
	int first;
	int count;
	int run;
	bool is_dealt;
	struct cpuset cpus;
};

static void gather(const struct cpu_partition *groups, struct term *term)
{
	term->cpus = (struct cpuset){ 0 };
	for (int32_t i = groups->start[term->first]; i < groups->start[term->first + term->count];
	     i++)
		cpuset_add(&term->cpus, groups->cpus[i]);
}

/* The groups that start before the first one ends may have been dealt out with it. */
static bool try_dealt(const struct cpu_partition *groups, struct term *term)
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

static void find_term(const struct cpu_partition *groups, int first, struct term *term)
{
	*term = (struct term){ .first = first, .count = 1, .is_dealt = true };
	if (try_dealt(groups, term))
		return;
	*term = (struct term){ .first = first, .count = 1, .run = size_of(groups, first) };
	for (int next = first + 1; next < groups->count && size_of(groups, next) == term->run &&
				   first_of(groups, next) > last_of(groups, next - 1);
	     next++)
		term->count++;
	gather(groups, term);
}

void grouping_put(struct buf *out, const struct cpu_partition *groups)
{
	struct term term;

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

void grouping_put_ids(struct buf *out, const char *key, struct cpu_partition *groups,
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
		if (!known[group])
			groups->ids[group] = highest += highest < INT32_MAX;
	buf_printf(out, "%s = ", key);
	numbers_print(groups->ids, shortest_period(groups->ids, (size_t)groups->count), out);
	buf_putc(out, '\n');
}

int32_t grouping_read_id(const struct tree_node *directory, const char *path)
{
	int64_t id;

	return dump_number(directory, path, &id) && id >= -1 && id <= INT32_MAX ? (int32_t)id
										: NO_ID;
}
