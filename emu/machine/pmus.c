#include "emu/machine/pmus.h"

#include "base/text.h"
#include "emu/machine/inherit.h"
#include "emu/machine/instance.h"
#include "emu/machine/value.h"
#include "emu/machine/vendor.h"

/* By machine->defs. */
struct flat_sections {
	struct flat_section *at;
	size_t n;
	size_t room;
};

static void free_sections(struct flat_sections *sections)
{
	VEC_EACH(flat, sections)
		flat_section_free(flat);
	free(sections->at);
}

static int add_def(const struct section *keys, struct machine *machine, struct error *err)
{
	struct arena *arena = &machine->arena;
	struct pmu_def *def = arena_alloc(arena, 1, sizeof(*def));

	def->section = keys->name;
	def->where = keys->where;
	ARENA_PUSH(arena, &machine->defs, def);
	VEC_EACH(entry, &keys->keys)
		if (text_after(entry->key, "vendor."))
			ARENA_PUSH(arena, &def->vendor, *entry);

	const int r = files_build(&keys->files, arena, &def->files, err);

	if (r < 0)
		return r;
	pmu_index_files(def, arena);
	return driver_build(keys, def, arena, err) ?: instances_add(keys, def, machine, err);
}

static int add_defs(const struct document *document, struct machine *machine,
		    struct flat_sections *sections, struct error *err)
{
	size_t entries = 0;

	VEC_EACH(each, &document->sections) {
		const struct section *section = *each;

		if (section->kind != SECTION_PMU || section->removed ||
		    text_is(section->name, EVERY_CORE_PMU))
			continue;

		struct flat_section *flat = VEC_PUSH(sections, (struct flat_section){ 0 });
		int r = section_flatten(document, section, flat, err);

		entries += flat->section.files.n + flat->section.keys.n;
		if (r == 0 && entries > MAX_TREE_ENTRIES)
			r = error_at(err, section->where, -E2BIG,
				     "more keys and files than the limit of %d", MAX_TREE_ENTRIES);
		r = r ?: add_def(&flat->section, machine, err);
		if (r < 0)
			return r;
		free(flat->section.files.at);
		flat->section.files = (struct entries){ 0 };
	}
	return 0;
}

static int check_forwards(const struct machine *machine, const struct pmu_def *def,
			  struct error *err)
{
	VEC_EACH(rule, &def->driver.rules[RULE_FORWARD]) {
		const struct pmu *target = machine_find_pmu(machine, rule->target);

		if (target && target->def->driver.rules[RULE_FORWARD].n)
			return error_at(err, rule->where, -ELOOP,
					"forward: %s forwards too; name the last PMU outright",
					rule->target);
	}
	return 0;
}

int pmus_build(const struct document *document, const struct profile_request *request,
	       struct machine *machine, struct error *err)
{
	AUTO(free_sections) struct flat_sections sections = { 0 };
	AUTO_VEC VEC(const struct section *) keys = { 0 };
	int r = add_defs(document, machine, &sections, err);

	VEC_EACH(flat, &sections)
		VEC_PUSH(&keys, &flat->section);
	r = r ?: instances_finish(keys.at, machine, err);
	r = r
		    ?: vendor_lists_load(document_find(document, SECTION_MACHINE, ""),
					 &request->events, machine, err);
	for (size_t i = 0; r == 0 && i < sections.n; i++)
		r = check_forwards(machine, machine->defs.at[i], err)
			    ?: counts_build(keys.at[i], sections.at[i].own_layer,
					    machine->defs.at[i], &machine->arena, err);
	return r;
}
