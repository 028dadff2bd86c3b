#include "capture/emit/profile_text.h"

#include "capture/emit/ini.h"

struct cpus_section {
	const char *header;
	struct buf keys;
};

void profile_text_free(struct profile_text *text)
{
	VEC_EACH(section, &text->cpus_sections)
		buf_free(&(*section)->keys);
	map_free(&text->cpus_by_list);
	buf_free(&text->machine);
	buf_free(&text->topology);
	buf_free(&text->caches_and_nodes);
	buf_free(&text->cpuinfo);
	buf_free(&text->cpuid);
	buf_free(&text->pmus);
	buf_free(&text->sys);
	arena_free(&text->arena);
}

void profile_text_include(struct profile_text *text, const char *name)
{
	VEC_EACH(known, &text->includes)
		if (streq(*known, name))
			return;
	ARENA_PUSH(&text->arena, &text->includes, arena_strdup(&text->arena, name));
}

struct buf *profile_text_cpus(struct profile_text *text, const char *list)
{
	struct cpus_section *section = map_get(&text->cpus_by_list, list);

	if (!section) {
		section = arena_alloc(&text->arena, 1, sizeof(*section));
		section->header = arena_printf(&text->arena, "cpus %s", list);
		map_put(&text->cpus_by_list, arena_strdup(&text->arena, list), section);
		ARENA_PUSH(&text->arena, &text->cpus_sections, section);
	}
	return &section->keys;
}

void profile_text_put_sys_file(struct profile_text *text, struct dump *dump,
			       const struct tree_node *node)
{
	const struct tree_node *sys = dump_find(dump, "sys");
	AUTO_BUF struct buf path = { 0 };

	tree_path(node, sys, &path);
	if (node->kind == TREE_LINK &&
	    !link_stays_inside(node->data, tree_depth(node->parent, sys)))
		dump_note(dump, "skipped the link %.200s: it leads out of the tree", path.data);
	else
		ini_put_node(&text->sys, "", path.data, node, USUAL_MODE);
}

static void print_section(const char *header, const struct buf *keys, struct buf *out)
{
	if (keys->size)
		buf_printf(out, "\n[%s]\n%s", header, keys->data);
}

void profile_text_print(const struct profile_text *text, struct buf *out)
{
	VEC_EACH(name, &text->includes)
		buf_printf(out, "include = %s\n", *name);
	buf_puts(out, buf_text(&text->machine));
	print_section("topology", &text->topology, out);
	buf_puts(out, buf_text(&text->caches_and_nodes));
	VEC_EACH(section, &text->cpus_sections)
		print_section((*section)->header, &(*section)->keys, out);
	print_section("cpuinfo", &text->cpuinfo, out);
	buf_puts(out, buf_text(&text->cpuid));
	buf_puts(out, buf_text(&text->pmus));
	print_section("sys", &text->sys, out);
}
