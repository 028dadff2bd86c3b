#include "capture/emit/cpu_files.h"

#include "capture/emit/ini.h"

enum {
	KINDS_OF_CPU = 4 /* More values than this become a !list. */
};

struct value_class {
	const char *value;
	VEC(int) cpus;
};

static struct buf *section_for(const struct dump_topology *topo, struct profile_text *text,
			       const struct cpuset *cpus)
{
	AUTO_BUF struct buf list = { 0 };

	if (cpuset_equal(cpus, &topo->present))
		return profile_text_cpus(text, "all");
	cpuset_print_list(cpus, &list);
	return profile_text_cpus(text, buf_text(&list));
}

static bool put_list(const struct dump_topology *topo, struct profile_text *text, const char *key,
		     const char *const *values)
{
	AUTO_BUF struct buf words = { 0 };
	struct cpuset cpus = { 0 };
	bool is_cpu = true;

	CPUSET_EACH(cpu, &topo->present) {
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
		buf_printf(section_for(topo, text, &cpus), "%s = !each {cpu}\n", key);
	else
		buf_printf(section_for(topo, text, &cpus), "%s = !list%s\n", key, buf_text(&words));
	return true;
}

void emit_per_cpu(const struct dump_topology *topo, struct profile_text *text, const char *key,
		  const char *const *values)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_MAP struct map by_value = { 0 };
	VEC(struct value_class *) classes = { 0 };
	size_t cpus = 0;

	CPUSET_EACH(cpu, &topo->present) {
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
	    put_list(topo, text, key, values))
		return;
	VEC_EACH(class, &classes) {
		struct cpuset set = { 0 };

		VEC_EACH(cpu, &(*class)->cpus)
			cpuset_add(&set, *cpu);

		struct buf *out = section_for(topo, text, &set);

		buf_printf(out, "%s =", key);
		ini_put_bytes(out, (*class)->value, strlen((*class)->value));
		buf_putc(out, '\n');
	}
}

/* Adds the paths from @top of the files below @directory, unless they were @seen before. */
static void find_paths(const struct tree_node *top, const struct tree_node *directory,
		       struct arena *arena, struct map *seen, struct strings *paths)
{
	TREE_EACH(node, directory) {
		AUTO_BUF struct buf path = { 0 };

		if (directory == top && fits_any("online node* topology cache", node->name))
			continue;
		find_paths(top, node, arena, seen, paths);
		tree_path(node, top, &path);
		if (node->kind != TREE_FILE || !ini_is_word(path.data) || map_get(seen, path.data))
			continue;

		const char *kept = arena_strdup(arena, path.data);

		map_add(seen, kept);
		ARENA_PUSH(arena, paths, kept);
	}
}

void emit_cpu_files(const struct dump_topology *topo, struct profile_text *text)
{
	AUTO_FREE const char **values = xcalloc((size_t)topo->cpu_limit, sizeof(*values));
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_MAP struct map seen = { 0 };
	struct strings paths = { 0 };

	CPUSET_EACH(cpu, &topo->present) {
		const struct tree_node *directory = topo->cpu_directories[cpu];

		if (directory)
			find_paths(directory, directory, &arena, &seen, &paths);
	}
	VEC_EACH(path, &paths) {
		const char *key = *path;

		CPUSET_EACH(cpu, &topo->present) {
			const struct tree_node *file = tree_find(topo->cpu_directories[cpu], *path);

			values[cpu] = file ? file->data : NULL;
		}
		/* Only a key with a slash is a file. */
		if (!strchr(key, '/'))
			key = arena_printf(&arena, "./%s", key);
		emit_per_cpu(topo, text, key, values);
	}
}
