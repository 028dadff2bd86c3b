#include "capture/emit/caches.h"

#include <ctype.h>

#include "capture/emit/cpu_groups.h"
#include "capture/emit/ini.h"

struct cache_kind {
	const char *keys;
	int level;
	const char *type; /* In lower case. */
	int index;        /* N of the first cache/indexN that was of this kind. */
	size_t order;     /* In which the kinds were found. */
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
static void describe(struct dump_topology *topo, const struct tree_node *directory,
		     struct buf *keys)
{
	char *size =
		arena_strdup(&topo->arena, text_or_empty(dump_line(topo->dump, directory, "size")));
	AUTO_BUF struct buf covered = { 0 };
	uint64_t kib = 0;
	int64_t line = 0;
	int64_t ways = 0;
	int64_t sets;

	buf_puts(&covered, "id level type shared_cpu_*");
	if (endswith(size, "K") && parse_digits(strsep(&size, "K"), 10, &kib) && kib &&
	    kib <= UINT32_MAX) {
		buf_puts(keys, "size = ");
		size_print(kib << 10, keys);
		buf_putc(keys, '\n');
		buf_puts(&covered, " size");
	} else {
		kib = 0;
	}

	const bool has_line = is_number(directory, "coherency_line_size", &line);
	const bool has_ways = is_number(directory, "ways_of_associativity", &ways);

	if (has_line) {
		buf_printf(keys, "line = %d\n", (int)line);
		buf_puts(&covered, " coherency_line_size");
	}
	if (has_ways) {
		buf_printf(keys, "ways = %d\n", (int)ways);
		buf_puts(&covered, " ways_of_associativity");
	}
	if (has_line && has_ways && line && ways && is_number(directory, "number_of_sets", &sets) &&
	    kib && sets == (int64_t)(kib << 10) / line / ways)
		buf_puts(&covered, " number_of_sets");
	TREE_EACH(file, directory)
		if (!fits_any(covered.data, file->name))
			ini_put_node(keys, "./", file->name, file, USUAL_MODE);
}

static struct cache_kind *find_kind(struct dump_topology *topo, struct cache_kinds *kinds,
				    const struct tree_node *directory, int index)
{
	const char *shown = dump_line(topo->dump, directory, "type");
	char *type = arena_strdup(&topo->arena, shown ? shown : "unified");
	const bool has_ids = cpu_groups_read_id(directory, "id") != NO_ID;
	AUTO_BUF struct buf keys = { 0 };
	int64_t level;

	for (char *at = type; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	if (!is_number(directory, "level", &level) || level < 1 || level > 9 ||
	    !fits_any("data instruction unified", type))
		return NULL;
	buf_printf(&keys, "level = %d\n", (int)level);
	if (!streq(type, "unified"))
		buf_printf(&keys, "type = %s\n", type);
	describe(topo, directory, &keys);
	if (!has_ids)
		buf_puts(&keys, "id = none\n");

	struct cache_kind *kind = map_get(&kinds->by_keys, keys.data);

	if (kind || kinds->all.n == MAX_CACHES)
		return kind;
	kind = arena_alloc(&topo->arena, 1, sizeof(*kind));
	*kind = (struct cache_kind){
		.keys = arena_strdup(&topo->arena, keys.data),
		.level = (int)level,
		.type = type,
		.index = index,
		.order = kinds->all.n,
		.has_ids = has_ids,
		.of = partition_new_map(&topo->arena, topo->cpu_limit),
		.ids = partition_new_map(&topo->arena, topo->cpu_limit),
	};
	map_put(&kinds->by_keys, kind->keys, kind);
	return *ARENA_PUSH(&topo->arena, &kinds->all, kind);
}

static void read_caches(struct dump_topology *topo, struct cache_kinds *kinds, int cpu)
{
	const struct tree_node *caches = tree_child(topo->cpu_directories[cpu], "cache");
	struct cpuset mates;

	if (!caches)
		return;
	TREE_EACH(directory, caches) {
		struct cache_kind *kind = find_kind(
			topo, kinds, directory, name_number(directory->name, "index", MAX_CACHES));

		if (!kind) {
			dump_note(topo->dump,
				  "skipped cpu%d/cache/%s: it has no usable level or type", cpu,
				  directory->name);
			continue;
		}
		cpuset_add(&kind->cpus, cpu);
		kind->ids[cpu] = cpu_groups_read_id(directory, "id");
		if (kind->of[cpu] >= 0)
			continue;
		if (!dump_list(directory, "shared_cpu_list", &mates) &&
		    !dump_mask(directory, "shared_cpu_map", &mates))
			partition_cpus(&topo->levels[LEVEL_CORE], topo->levels[LEVEL_CORE].of[cpu],
				       &topo->present, &mates);
		cpu_groups_add(topo, kind->of, cpu, &mates);
	}
}

static int compare_kinds(const void *a, const void *b)
{
	const struct cache_kind *x = *(struct cache_kind *const *)a;
	const struct cache_kind *y = *(struct cache_kind *const *)b;

	if (x->level != y->level)
		return x->level - y->level;
	if (x->index != y->index)
		return x->index - y->index;
	return (int)x->order - (int)y->order;
}

/* @first_id and @earlier count what the earlier caches of its level and type have taken. */
static void put_kind(struct dump_topology *topo, struct cache_kind *kind, int first_id, int earlier,
		     struct buf *out)
{
	const bool is_everywhere = cpuset_equal(&kind->cpus, &topo->online);
	const struct cpuset *cpus = is_everywhere ? &topo->present : &kind->cpus;
	const enum level same = cpu_groups_find_level(topo, kind->of, cpus);

	cpu_groups_guess(topo, kind->of, cpus);

	struct cpu_partition groups =
		cpu_groups_finish(topo, same == LEVELS ? kind->of : topo->levels[same].of, cpus);

	buf_printf(out, "\n[cache l%d", kind->level);
	if (!streq(kind->type, "unified"))
		buf_putc(out, kind->type[0]);
	if (earlier)
		buf_printf(out, "-%d", earlier + 1);
	buf_printf(out, "]\n%s", kind->keys);
	if (!is_everywhere)
		ini_put_cpus(out, "cpus", cpus);
	if (same != LEVEL_CORE) {
		buf_puts(out, "shared = ");
		if (same == LEVELS)
			cpu_groups_put(out, &groups);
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
		cpu_groups_put_ids(out, "id", &groups, kind->ids);
}

void emit_caches(struct dump_topology *topo, struct profile_text *text)
{
	struct cache_kinds kinds = { 0 };

	CPUSET_EACH(cpu, &topo->online)
		read_caches(topo, &kinds, cpu);
	map_free(&kinds.by_keys);
	if (!kinds.all.n)
		buf_puts(&text->topology, "caches = none\n");
	VEC_SORT(&kinds.all, compare_kinds);
	VEC_EACH(kind, &kinds.all) {
		int first_id = 0;
		int earlier = 0;

		for (struct cache_kind **other = kinds.all.at; other < kind; other++)
			if ((*other)->level == (*kind)->level &&
			    streq((*other)->type, (*kind)->type)) {
				first_id += (*other)->groups;
				earlier++;
			}
		put_kind(topo, *kind, first_id, earlier, &text->caches_and_nodes);
	}
}
