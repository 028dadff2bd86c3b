/* The [cpus LIST] sections: what differs from one CPU to the next. */
#include "capture/emit/emit.h"

enum {
	KINDS_OF_CPU = 4 /* More values than this become a !list. */
};

struct value_class {
	const char *value;
	VEC(int) cpus;
};

static struct buf *section_for(struct lift *lift, const struct cpuset *cpus)
{
	AUTO_BUF struct buf list = { 0 };

	if (cpuset_equal(cpus, &lift->present))
		buf_puts(&list, "all");
	else
		cpuset_print_list(cpus, &list);

	struct cpu_section *section = map_get(&lift->section_by_list, list.data);

	if (!section) {
		section = arena_alloc(&lift->arena, 1, sizeof(*section));
		section->list = arena_strdup(&lift->arena, list.data);
		map_put(&lift->section_by_list, section->list, section);
		ARENA_PUSH(&lift->arena, &lift->sections, section);
	}
	return &section->keys;
}

static bool put_list(struct lift *lift, const char *key, const char *const *values)
{
	AUTO_BUF struct buf words = { 0 };
	struct cpuset cpus = { 0 };
	bool is_cpu = true;

	CPUSET_EACH(cpu, &lift->present) {
		if (!values[cpu])
			continue;

		AUTO_FREE char *word = xstrndup(values[cpu], strcspn(values[cpu], "\n"));

		if (!ini_is_word(word) || !streq(values[cpu] + strlen(word), "\n"))
			return false;
		is_cpu &= name_number(word, "", MAX_CPUS) == cpu;
		buf_printf(&words, " %s", word);
		cpuset_add(&cpus, cpu);
	}
	if (is_cpu && strchr(key, '/'))
		buf_printf(section_for(lift, &cpus), "%s = !each {cpu}\n", key);
	else
		buf_printf(section_for(lift, &cpus), "%s = !list%s\n", key, buf_text(&words));
	return true;
}

void lift_per_cpu(struct lift *lift, const char *key, const char *const *values)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_MAP struct map by_value = { 0 };
	VEC(struct value_class *) classes = { 0 };
	size_t cpus = 0;

	CPUSET_EACH(cpu, &lift->present) {
		if (!values[cpu])
			continue;

		struct value_class *class = map_get(&by_value, values[cpu]);

		if (!class) {
			class = arena_alloc(&arena, 1, sizeof(*class));
			class->value = values[cpu];
			map_put(&by_value, class->value, class);
			ARENA_PUSH(&arena, &classes, class);
		}
		ARENA_PUSH(&arena, &class->cpus, cpu);
		cpus++;
	}
	if ((classes.n > KINDS_OF_CPU || (classes.n > 1 && classes.n == cpus)) &&
	    put_list(lift, key, values))
		return;
	VEC_EACH(class, &classes) {
		struct cpuset set = { 0 };

		VEC_EACH(cpu, &(*class)->cpus)
			cpuset_add(&set, *cpu);

		struct buf *out = section_for(lift, &set);

		buf_printf(out, "%s =", key);
		ini_put_bytes(out, (*class)->value, strlen((*class)->value));
		buf_putc(out, '\n');
	}
}

static void find_paths(struct lift *lift, const struct tree_node *top,
		       const struct tree_node *directory, struct map *seen, struct strings *paths)
{
	TREE_EACH(node, directory) {
		AUTO_BUF struct buf path = { 0 };

		if (directory == top &&
		    dump_pattern_fits("@(online|node*|topology|cache)", node->name))
			continue;
		find_paths(lift, top, node, seen, paths);
		tree_path(node, top, &path);
		if (node->kind == TREE_FILE && ini_is_word(path.data) && !map_get(seen, path.data))
			map_put(seen,
				*ARENA_PUSH(&lift->arena, paths,
					    arena_strdup(&lift->arena, path.data)),
				lift);
	}
}

void lift_cpu_files(struct lift *lift)
{
	AUTO_FREE const char **values = xcalloc((size_t)lift->cpu_limit, sizeof(*values));
	AUTO_MAP struct map seen = { 0 };
	struct strings paths = { 0 };

	CPUSET_EACH(cpu, &lift->present)
		if (lift->cpu_directories[cpu])
			find_paths(lift, lift->cpu_directories[cpu], lift->cpu_directories[cpu],
				   &seen, &paths);
	VEC_EACH(path, &paths) {
		CPUSET_EACH(cpu, &lift->present) {
			const struct tree_node *file = tree_find(lift->cpu_directories[cpu], *path);

			values[cpu] = file ? file->data : NULL;
		}
		lift_per_cpu(lift,
			     strchr(*path, '/') ? *path : arena_printf(&lift->arena, "./%s", *path),
			     values);
	}
}
