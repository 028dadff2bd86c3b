#include "emu/profile/inherit.h"

#include "base/text.h"
#include "emu/profile/key.h"
#include "emu/profile/value.h"

enum {
	/* "like = a a" doubles the work at each level, so the depth alone is no bound. */
	MAX_VISITS = 1024
};

struct flattener {
	const struct document *document;
	struct section *out;
	uint32_t layers; /* How many layer numbers @out has used. */
	const struct section *chain[MAX_DEPTH];
	size_t visits;
	struct error *err;
};

void flat_section_free(struct flat_section *flat)
{
	free(flat->section.keys.at);
	free(flat->section.files.at);
}

/*
 * Appends a PMU's own entries and those of [pmu @core], by their layers, which it raises by @base.
 * Within one layer the PMU's own win, so each layer becomes two.
 */
static void interleave(struct entries *out, const struct entries *own, const struct entries *core,
		       uint32_t base)
{
	size_t i = 0;
	size_t j = 0;

	while (i < own->n || j < core->n) {
		struct entry entry;

		if (i == own->n || (j < core->n && core->at[j].layer <= own->at[i].layer)) {
			entry = core->at[j++];
			entry.layer = base + entry.layer * 2;
		} else {
			entry = own->at[i++];
			entry.layer = base + entry.layer * 2 + 1;
		}
		VEC_PUSH(out, entry);
	}
}

static void append_inherited(struct flattener *f, const struct section *from)
{
	VEC_EACH(entry, &from->keys)
		if (from->kind == SECTION_TEMPLATE || !entry->row->is_own)
			VEC_PUSH(&f->out->keys, *entry)->layer += f->layers;
	VEC_EACH(entry, &from->files)
		VEC_PUSH(&f->out->files, *entry);
	f->layers += f->document->layers + 1;
}

static int refuse_parent(const struct flattener *f, const struct entry *like, const char *name)
{
	struct suggestion suggestion = { .word = name };

	VEC_EACH(each, &f->document->sections) {
		const struct section *section = *each;

		if ((section->kind == SECTION_PMU || section->kind == SECTION_TEMPLATE) &&
		    !section->removed)
			suggestion_offer(&suggestion, section->name);
	}
	error_write(f->err, like->where, "like: there is no PMU or template '%.80s'", name);
	if (!error_suggest(f->err, &suggestion))
		error_append(f->err, "; include the file that has it, such as drivers/NAME");
	return -ENOENT;
}

/* A template comes first, but a template may be like the PMU of its own name. */
static const struct section *find_parent(const struct document *document,
					 const struct section *child, const char *name)
{
	const struct section *template = document_find(document, SECTION_TEMPLATE, name);
	const struct section *pmu = document_find(document, SECTION_PMU, name);

	if (pmu && (!template || template == child))
		return pmu;
	return template;
}

static int check_parent(struct flattener *f, const struct entry *like, const struct section *parent,
			size_t depth)
{
	for (size_t i = 0; i <= depth; i++)
		if (f->chain[i] == parent)
			return entry_error(f->err, like, "a cycle: '%.80s' leads back here",
					   parent->name);
	f->visits++;
	if (depth + 1 == MAX_DEPTH || f->visits > MAX_VISITS ||
	    f->out->files.n + f->out->keys.n > MAX_TREE_ENTRIES)
		return entry_error(f->err, like,
				   "nested deeper than the limit of %d, or too much inherited",
				   MAX_DEPTH);
	return 0;
}

static int follow_like(struct flattener *f, const struct section *section, size_t depth)
{
	const struct entry *like = section_get(section, "like");

	if (!like)
		return 0;

	AUTO_FREE char *names = xstrdup(like->value);
	char *rest = names;

	f->chain[depth] = section;
	for (const char *name; (name = text_next(&rest, "," SPACES));) {
		const struct section *parent = find_parent(f->document, section, name);

		if (!parent)
			return refuse_parent(f, like, name);

		int r = check_parent(f, like, parent, depth);

		if (r < 0)
			return r;
		r = follow_like(f, parent, depth + 1);
		if (r < 0)
			return r;
		append_inherited(f, parent);
	}
	return 0;
}

static bool is_core(const struct section *inherited, const struct section *own)
{
	const struct entry *context = section_get(own, "context");

	if (!context)
		context = section_get(inherited, "context");
	if (context && strcaseeq(context->value, "core"))
		return true;
	return section_get(own, "generic") || section_get(inherited, "generic");
}

int section_flatten(const struct document *document, const struct section *section,
		    struct flat_section *ret, struct error *err)
{
	static const struct section nothing;
	struct flattener f = { .document = document, .out = &ret->section, .err = err };
	const struct section *core = document_find(document, SECTION_PMU, EVERY_CORE_PMU);
	int r = follow_like(&f, section, 0);

	if (r < 0)
		return r;
	if (!core || !is_core(f.out, section))
		core = &nothing;
	r = follow_like(&f, core, 0);
	if (r < 0)
		return r;
	ret->section.name = section->name;
	ret->section.where = section->where;
	ret->own_layer = f.layers;
	interleave(&f.out->keys, &section->keys, &core->keys, f.layers);
	interleave(&f.out->files, &section->files, &core->files, f.layers);
	return 0;
}
