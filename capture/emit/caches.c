/* Caches: those that are alike become one section. */
#include <ctype.h>

#include "capture/emit/cpu_groups.h"

struct cache_kind {
	const char *keys;
	int level;
	const char *type; /* In lower case. */
	int index;        /* N of the first cache/indexN that was of this kind. */
	size_t turn;
	bool has_ids;
	struct cpuset cpus;
	int32_t *of;  /* By CPU. */
	int32_t *ids; /* Likewise. */
	int groups;   /* Once it is written. */
};

struct cache_kinds {
	VEC(struct cache_kind *) all;
	struct map by_keys;
};

static bool is_number(const struct tree_node *directory, const char *name, int64_t *ret)
{
	return dump_number(directory, name, ret) && *ret >= 0 && *ret <= INT32_MAX;
}

/* The keys for what a profile can say, and any other file outright. */
static void describe(struct lift *lift, const struct tree_node *directory, struct buf *keys)
{
	char *size = arena_strdup(&lift->arena, dump_line(lift->dump, directory, "size") ?: "");
	AUTO_BUF struct buf said = { 0 };
	uint64_t kib = 0;
	int64_t line = 0;
	int64_t ways = 0;
	int64_t sets;

	buf_puts(&said, "@(id|level|type|shared_cpu_*");
	if (endswith(size, "K") && parse_digits(strsep(&size, "K"), 10, &kib) && kib &&
	    kib <= UINT32_MAX) {
		buf_puts(keys, "size = ");
		size_print(kib << 10, keys);
		buf_putc(keys, '\n');
		buf_puts(&said, "|size");
	} else {
		kib = 0;
	}

	const bool has_line = is_number(directory, "coherency_line_size", &line);
	const bool has_ways = is_number(directory, "ways_of_associativity", &ways);

	if (has_line) {
		buf_printf(keys, "line = %d\n", (int)line);
		buf_puts(&said, "|coherency_line_size");
	}
	if (has_ways) {
		buf_printf(keys, "ways = %d\n", (int)ways);
		buf_puts(&said, "|ways_of_associativity");
	}
	if (has_line && has_ways && line && ways && is_number(directory, "number_of_sets", &sets) &&
	    kib && sets == (int64_t)(kib << 10) / line / ways)
		buf_puts(&said, "|number_of_sets");
	buf_putc(&said, ')');
	TREE_EACH(file, directory)
		if (!dump_pattern_fits(said.data, file->name))
			ini_put_node(keys, "./", file->name, file, -1);
}

static struct cache_kind *find_kind(struct lift *lift, struct cache_kinds *kinds,
				    const struct tree_node *directory, int index)
{
	char *type =
		arena_strdup(&lift->arena, dump_line(lift->dump, directory, "type") ?: "unified");
	const bool has_ids = grouping_read_id(directory, "id") != NO_ID;
	AUTO_BUF struct buf keys = { 0 };
	int64_t level;

	for (char *at = type; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	if (!is_number(directory, "level", &level) || level < 1 || level > 9 ||
	    !dump_pattern_fits("@(data|instruction|unified)", type))
		return NULL;
	buf_printf(&keys, "level = %d\n", (int)level);
	if (!streq(type, "unified"))
		buf_printf(&keys, "type = %s\n", type);
	describe(lift, directory, &keys);
	if (!has_ids)
		buf_puts(&keys, "id = none\n");

	struct cache_kind *kind = map_get(&kinds->by_keys, keys.data);

	if (kind || kinds->all.n == MAX_CACHES)
		return kind;
	kind = arena_alloc(&lift->arena, 1, sizeof(*kind));
	*kind = (struct cache_kind){
		.keys = arena_strdup(&lift->arena, keys.data),
		.level = (int)level,
		.type = type,
		.index = index,
		.turn = kinds->all.n,
		.has_ids = has_ids,
		.of = partition_new_map(&lift->arena, lift->cpu_limit),
		.ids = partition_new_map(&lift->arena, lift->cpu_limit),
	};
	map_put(&kinds->by_keys, kind->keys, kind);
	return *ARENA_PUSH(&lift->arena, &kinds->all, kind);
}

static void read_caches(struct lift *lift, struct cache_kinds *kinds, int cpu)
{
	const struct tree_node *caches = tree_child(lift->cpu_directories[cpu], "cache");
	struct cpuset mates;

	if (!caches)
		return;
	TREE_EACH(directory, caches) {
		struct cache_kind *kind = find_kind(
			lift, kinds, directory, name_number(directory->name, "index", MAX_CACHES));

		if (!kind) {
			dump_note(lift->dump,
				  "skipped cpu%d/cache/%s: it has no usable level or type", cpu,
				  directory->name);
			continue;
		}
		cpuset_add(&kind->cpus, cpu);
		kind->ids[cpu] = grouping_read_id(directory, "id");
		if (kind->of[cpu] >= 0)
			continue;
		if (!dump_list(directory, "shared_cpu_list", &mates) &&
		    !dump_mask(directory, "shared_cpu_map", &mates))
			partition_cpus(&lift->levels[LEVEL_CORE], lift->levels[LEVEL_CORE].of[cpu],
				       &lift->present, &mates);
		grouping_add(lift, kind->of, cpu, &mates);
	}
}

static int compare_kinds(const void *a, const void *b)
{
	const struct cache_kind *x = *(struct cache_kind *const *)a;
	const struct cache_kind *y = *(struct cache_kind *const *)b;

	return x->level - y->level ?: x->index - y->index ?: (int)x->turn - (int)y->turn;
}

/* @first_id and @twins count what the earlier caches of its level and type have taken. */
static void put_kind(struct lift *lift, struct cache_kind *kind, int first_id, int twins)
{
	const bool is_everywhere = cpuset_equal(&kind->cpus, &lift->online);
	const struct cpuset *cpus = is_everywhere ? &lift->present : &kind->cpus;
	const enum level same = grouping_find_level(lift, kind->of, cpus);
	struct buf *out = &lift->parts;

	grouping_guess(lift, kind->of, cpus);

	struct cpu_partition groups =
		grouping_finish(lift, same == LEVELS ? kind->of : lift->levels[same].of, cpus);

	buf_printf(out, "\n[cache l%d%.*s", kind->level, *kind->type != 'u', kind->type);
	if (twins)
		buf_printf(out, "-%d", twins + 1);
	buf_printf(out, "]\n%s", kind->keys);
	if (!is_everywhere)
		ini_put_cpus(out, "cpus", cpus);
	if (same != LEVEL_CORE) {
		buf_puts(out, "shared = ");
		if (same == LEVELS)
			grouping_put(out, &groups);
		else
			buf_puts(out, level_names[same]);
		buf_putc(out, '\n');
	}
	kind->groups = groups.count;
	for (int group = 0; group < groups.count; group++)
		groups.ids[group] += first_id;
	CPUSET_EACH(cpu, cpus)
		if (!cpuset_has(&kind->cpus, cpu))
			kind->ids[cpu] = NO_ID;
	if (kind->has_ids)
		grouping_put_ids(out, "id", &groups, kind->ids);
}

void lift_caches(struct lift *lift)
{
	struct cache_kinds kinds = { 0 };

	CPUSET_EACH(cpu, &lift->online)
		read_caches(lift, &kinds, cpu);
	map_free(&kinds.by_keys);
	if (!kinds.all.n)
		buf_puts(&lift->topology, "caches = none\n");
	VEC_SORT(&kinds.all, compare_kinds);
	VEC_EACH(kind, &kinds.all) {
		int first_id = 0;
		int twins = 0;

		for (struct cache_kind **other = kinds.all.at; other < kind; other++)
			if ((*other)->level == (*kind)->level &&
			    streq((*other)->type, (*kind)->type)) {
				first_id += (*other)->groups;
				twins++;
			}
		put_kind(lift, *kind, first_id, twins);
	}
}
