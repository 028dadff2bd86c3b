#include "emu/profile/document.h"

#include "base/text.h"

static void clear_section(struct section *section)
{
	free(section->keys.at);
	free(section->files.at);
	section->keys = (struct entries){ 0 };
	section->files = (struct entries){ 0 };
}

void document_free(struct document *document)
{
	VEC_EACH(section, &document->sections) {
		clear_section(*section);
		free(*section);
	}
	free(document->sections.at);
	for (size_t kind = 0; kind < SECTION_KINDS; kind++)
		map_free(&document->by_name[kind]);
	*document = (struct document){ 0 };
}

struct section *document_find(const struct document *document, enum section_kind kind,
			      const char *name)
{
	struct section *section = map_get(&document->by_name[kind], name);

	if (!section || section->removed)
		return NULL;
	return section;
}

const struct section *document_machine(const struct document *document)
{
	return document_find(document, SECTION_MACHINE, "");
}

static bool is_open_ended(struct kernel_range range)
{
	return !range.since && !range.before;
}

bool section_is_conditional(const struct section *section)
{
	return !is_open_ended(section->kernels);
}

struct section *document_open(struct document *document, const struct section_header *header,
			      struct where where)
{
	const bool is_for_all = is_open_ended(header->kernels);
	struct section *section = map_get(&document->by_name[header->kind], header->name);

	if (section && is_for_all)
		return section;
	section = xcalloc(1, sizeof(*section));
	*section = (struct section){ .kind = header->kind,
				     .name = header->name,
				     .kernels = header->kernels,
				     .where = where };
	VEC_PUSH(&document->sections, section);
	if (is_for_all)
		map_put(&document->by_name[header->kind], header->name, section);
	return section;
}

static void move_entries(struct entries *to, struct entries *from, uint32_t layer)
{
	VEC_EACH(entry, from)
		entry->layer = layer;

	/* Most sections have just one layer, and need no copy. */
	if (!to->at) {
		*to = *from;
		*from = (struct entries){ 0 };
	}
	VEC_EACH(entry, from)
		VEC_PUSH(to, *entry);
}

static bool applies(const struct section *section, int kernel)
{
	const struct kernel_range range = section->kernels;

	return kernel >= range.since && (!range.before || kernel < range.before);
}

static struct section *open_namesake(struct document *document, const struct section *section)
{
	const struct section_header header = { .kind = section->kind, .name = section->name };

	return document_open(document, &header, section->where);
}

static void merge_section(struct document *document, struct section *from)
{
	struct section *to = open_namesake(document, from);

	to->removed = from->removed;
	if (to->removed || to->kind == SECTION_CPUINFO)
		clear_section(to);
	if (to->removed)
		return;
	move_entries(&to->keys, &from->keys, document->layers);
	move_entries(&to->files, &from->files, document->layers);
}

void document_merge(struct document *document, struct document *layer)
{
	document->layers++;
	VEC_EACH(section, &layer->sections) {
		/* PMUs get their types in the order of the file, so each section keeps its place.
		 */
		if (!section_is_conditional(*section))
			merge_section(document, *section);
		else if (applies(*section, document->kernel))
			open_namesake(document, *section);
	}
	VEC_EACH(section, &layer->sections) {
		if (section_is_conditional(*section) && applies(*section, document->kernel)) {
			document->layers++;
			merge_section(document, *section);
		}
	}
}

const struct entry *section_get(const struct section *section, const char *key)
{
	if (!section)
		return NULL;
	for (size_t i = section->keys.n; i--;) {
		const struct entry *entry = &section->keys.at[i];

		if (streq(entry->key, key))
			return *entry->value ? entry : NULL;
	}
	return NULL;
}

/* Later layers are tried first, and the lines of one layer from the top down. */
struct entries section_get_all(const struct section *section, const char *key)
{
	struct entries all = { 0 };

	if (!section)
		return all;

	const struct entry *keys = section->keys.at;
	size_t end = section->keys.n;
	bool cleared = false;

	while (end > 0 && !cleared) {
		size_t start = end;

		/* Go back to the start of this layer, or to an empty value, which clears the key.
		 */
		while (start > 0 && keys[start - 1].layer == keys[end - 1].layer) {
			cleared = !*keys[start - 1].value && streq(keys[start - 1].key, key);
			if (cleared)
				break;
			start--;
		}
		for (size_t i = start; i < end; i++)
			if (streq(keys[i].key, key))
				VEC_PUSH(&all, keys[i]);
		end = start;
	}
	return all;
}
