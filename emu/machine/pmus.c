#include "emu/machine/pmus.h"

#include "base/text.h"
#include "emu/event/catalog_build.h"
#include "emu/machine/driver_keys.h"
#include "emu/machine/event_sources.h"
#include "emu/machine/instance.h"
#include "emu/machine/keys.h"
#include "emu/profile/inherit.h"

/* In the order of machine->defs. */
DEFINE_VEC(flat_sections, struct flat_section);

/* What the PMUs hold so far. A template counts once for each PMU that is like it. */
struct pmus_size {
	size_t keys;
	size_t bytes;
	size_t files; /* Of all instances. */
};

static void free_sections(struct flat_sections *sections)
{
	VEC_EACH(flat, sections)
		flat_section_free(flat);
	free(sections->at);
}

static void add_size(struct pmus_size *size, const struct entries *entries)
{
	size->keys += entries->n;
	for (size_t i = 0; i < entries->n && size->bytes <= MAX_TREE_BYTES; i++)
		size->bytes += strlen(entries->at[i].key) + strlen(entries->at[i].value);
}

static int check_size(const struct pmus_size *size, struct where where, struct error *err)
{
	if (MAX(size->keys, size->files) <= MAX_TREE_ENTRIES && size->bytes <= MAX_TREE_BYTES)
		return 0;
	return error_at(err, where, -E2BIG,
			"the PMUs grow past the limit of %d keys and files, or %d MiB",
			MAX_TREE_ENTRIES, MAX_TREE_BYTES >> 20);
}

static struct key_reader reader_for(const struct flat_section *flat, struct pmu_def *def,
				    struct machine *machine, struct error *err)
{
	return (struct key_reader){ .section = &flat->section,
				    .object = def,
				    .own_layer = flat->own_layer,
				    .arena = &machine->arena,
				    .err = err };
}

static int read_def(const struct flat_section *flat, struct pmu_def *def, struct machine *machine,
		    struct error *err)
{
	const struct key_reader reader = reader_for(flat, def, machine, err);
	const struct section *section = &flat->section;
	struct arena *arena = &machine->arena;

	def->section = section->name;
	def->where = section->where;
	VEC_EACH(entry, &section->keys)
		if (startswith(entry->key, "vendor."))
			ARENA_PUSH(arena, &def->vendor, *entry);

	int r = files_build(&section->files, arena, &def->files, err);

	if (r < 0)
		return r;
	catalog_read_files(&def->files, arena, &def->catalog);
	r = driver_build(driver_keys, &reader);
	if (r < 0)
		return r;
	return instances_add(section, def, machine, err);
}

static int add_def(struct flat_section *flat, struct pmus_size *size, struct machine *machine,
		   struct error *err)
{
	struct pmu_def *def = arena_alloc(&machine->arena, 1, sizeof(*def));
	struct section *section = &flat->section;

	add_size(size, &section->keys);
	add_size(size, &section->files);

	int r = check_size(size, section->where, err);

	if (r < 0)
		return r;
	ARENA_PUSH(&machine->arena, &machine->defs, def);
	r = read_def(flat, def, machine, err);
	if (r < 0)
		return r;

	/* The later steps need only the keys, and the files are most of the memory. */
	free(section->files.at);
	section->files = (struct entries){ 0 };
	size->files += def->files.n * def->instances;
	return check_size(size, section->where, err);
}

static int add_defs(const struct document *document, struct machine *machine,
		    struct flat_sections *sections, struct error *err)
{
	struct pmus_size size = { 0 };

	VEC_EACH(each, &document->sections) {
		const struct section *section = *each;

		if (section->kind != SECTION_PMU || section->removed ||
		    streq(section->name, EVERY_CORE_PMU))
			continue;

		struct flat_section *flat = VEC_PUSH(sections, (struct flat_section){ 0 });
		int r = section_flatten(document, section, flat, err);

		if (r < 0)
			return r;
		r = add_def(flat, &size, machine, err);
		if (r < 0)
			return r;
	}
	return 0;
}

static int check_forwards(const struct machine *machine, const struct pmu_def *def,
			  struct error *err)
{
	VEC_EACH(rule, &def->driver.rules[RULE_FORWARD]) {
		const struct pmu *target = machine_find_pmu(machine, rule->forward.pmu);

		if (target && target->def->driver.rules[RULE_FORWARD].n)
			return error_at(err, rule->where, -ELOOP,
					"forward: %s forwards too; name the last PMU outright",
					rule->forward.pmu);
	}
	return 0;
}

/* What can only be read once all PMUs and their events are known. */
static int finish_defs(const struct flat_sections *sections, struct machine *machine,
		       struct error *err)
{
	for (size_t i = 0; i < sections->n; i++) {
		struct pmu_def *def = machine->defs.at[i];
		const struct key_reader reader = reader_for(&sections->at[i], def, machine, err);
		int r = check_forwards(machine, def, err);

		if (r < 0)
			return r;
		r = keys_read(rate_keys, &reader);
		if (r < 0)
			return r;
		r = keys_read(formula_keys, &reader);
		if (r < 0)
			return r;
	}
	return 0;
}

int pmus_build(const struct document *document, const struct strings *event_lists,
	       struct machine *machine, struct error *err)
{
	AUTO(free_sections) struct flat_sections sections = { 0 };
	int r = add_defs(document, machine, &sections, err);

	if (r < 0)
		return r;
	r = instances_finish(sections.at, machine, err);
	if (r < 0)
		return r;
	event_sources_build(machine);
	r = event_lists_load(document_machine(document), event_lists, machine, err);
	if (r < 0)
		return r;
	return finish_defs(&sections, machine, err);
}
