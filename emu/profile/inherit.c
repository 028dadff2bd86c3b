#include "emu/profile/inherit.h"

#include "base/text.h"
#include "emu/profile/value.h"

struct flattener {
	const struct document *document;
	struct section *out;
	uint32_t layers;
	const struct section *chain[MAX_DEPTH];
	size_t visits;
	struct error *err;
};

enum {
	MAX_VISITS = 1024
};

void flat_section_free(struct flat_section *flat)
{
	free(flat->section.keys.at);
	free(flat->section.files.at);
}

static bool is_handed_on(const struct section *from, const struct entry *entry)
{
	static const char *const own_keys[] = { "name", "path", "type", "numbers" };

	for (size_t i = 0; from->kind == SECTION_PMU && i < ARRAY_SIZE(own_keys); i++)
		if (!entry->is_file && streq(entry->key, own_keys[i]))
			return false;
	return true;
}

/* Appends the entries of both by their layers, which it raises by @base. */
static void interleave(struct entries *out, const struct entries *own, const struct entries *core,
		       uint32_t base)
{
	for (size_t i = 0, j = 0; i < own->n || j < core->n;) {
		const bool take_core =
			i == own->n || (j < core->n && core->at[j].layer <= own->at[i].layer);
		struct entry *entry = VEC_PUSH(out, take_core ? core->at[j++] : own->at[i++]);

		entry->layer = base + entry->layer * 2 + !take_core;
	}
}

static void append_inherited(struct flattener *f, const struct section *from)
{
	VEC_EACH(entry, &from->keys)
		if (is_handed_on(from, entry))
			VEC_PUSH(&f->out->keys, *entry)->layer += f->layers;
	VEC_EACH(entry, &from->files)
		VEC_PUSH(&f->out->files, *entry);
	f->layers += f->document->layers + 1;
}

static int refuse_parent(const struct flattener *f, const struct entry *like, const char *name)
{
	struct suggestion suggestion = { .word = name };

	VEC_EACH(section, &f->document->sections)
		if (((*section)->kind == SECTION_PMU || (*section)->kind == SECTION_TEMPLATE) &&
		    !(*section)->removed)
			suggestion_offer(&suggestion, (*section)->name);
	error_write(f->err, like->where, "like: there is no PMU or template '%.80s'", name);
	if (!error_suggest(f->err, &suggestion))
		error_append(f->err, "; include the file that has it, such as drivers/NAME");
	return -ENOENT;
}

static int follow_like(struct flattener *f, const struct section *section, size_t depth)
{
	const struct entry *like = section_get(section, "like");
	AUTO_FREE char *names = xstrdup(like ? like->value : "");
	char *rest = names;

	f->chain[depth] = section;
	for (const char *name; like && (name = text_next(&rest, "," SPACES));) {
		const struct section *parent = document_find(f->document, SECTION_TEMPLATE, name);

		if (!parent || parent == section)
			parent = document_find(f->document, SECTION_PMU, name) ?: parent;
		if (!parent)
			return refuse_parent(f, like, name);
		for (size_t i = 0; i <= depth; i++)
			if (f->chain[i] == parent)
				return entry_error(f->err, like, "a cycle: '%.80s' leads back here",
						   name);
		if (depth + 1 == MAX_DEPTH || ++f->visits > MAX_VISITS ||
		    f->out->files.n + f->out->keys.n > MAX_TREE_ENTRIES)
			return entry_error(
				f->err, like,
				"nested deeper than the limit of %d, or too much inherited",
				MAX_DEPTH);

		const int r = follow_like(f, parent, depth + 1);

		if (r < 0)
			return r;
		append_inherited(f, parent);
	}
	return 0;
}

static bool is_core(const struct section *inherited, const struct section *own)
{
	const struct entry *context =
		section_get(own, "context") ?: section_get(inherited, "context");

	return (context && strcaseeq(context->value, "core")) || section_get(own, "generic") ||
	       section_get(inherited, "generic");
}

int section_flatten(const struct document *document, const struct section *section,
		    struct flat_section *ret, struct error *err)
{
	static const struct section nothing;
	struct flattener f = { .document = document, .out = &ret->section, .err = err };
	const struct section *core = document_find(document, SECTION_PMU, EVERY_CORE_PMU);
	int r = follow_like(&f, section, 0);

	if (!core || !is_core(f.out, section))
		core = &nothing;
	r = r ?: follow_like(&f, core, 0);
	ret->section.name = section->name;
	ret->section.where = section->where;
	ret->own_layer = f.layers;
	interleave(&f.out->keys, &section->keys, &core->keys, f.layers);
	interleave(&f.out->files, &section->files, &core->files, f.layers);
	return r;
}
