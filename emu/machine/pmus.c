#include "emu/machine/pmus.h"

#include "base/text.h"
#include "emu/machine/event_sources.h"
#include "emu/machine/instance.h"
#include "emu/profile/inherit.h"
#include "emu/profile/value.h"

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
		if (startswith(entry->key, "vendor."))
			ARENA_PUSH(arena, &def->vendor, *entry);

	const int r = files_build(&keys->files, arena, &def->files, err);

	if (r < 0)
		return r;
	catalog_read_files(&def->files, arena, &def->catalog);
	return driver_build(keys, def, arena, err) ?: instances_add(keys, def, machine, err);
}

/* What the PMUs hold so far. A template counts once for each PMU that is like it. */
struct tally {
	size_t keys;
	size_t bytes;
	size_t files; /* Of all instances. */
};

static void tally_entries(struct tally *tally, const struct entries *entries)
{
	tally->keys += entries->n;
	for (size_t i = 0; i < entries->n && tally->bytes <= MAX_TREE_BYTES; i++)
		tally->bytes += strlen(entries->at[i].key) + strlen(entries->at[i].value);
}

static int check_tally(const struct tally *tally, struct where where, struct error *err)
{
	if (MAX(tally->keys, tally->files) <= MAX_TREE_ENTRIES && tally->bytes <= MAX_TREE_BYTES)
		return 0;
	return error_at(err, where, -E2BIG,
			"the PMUs grow past the limit of %d keys and files, or %d MiB",
			MAX_TREE_ENTRIES, MAX_TREE_BYTES >> 20);
}

static int add_defs(const struct document *document, struct machine *machine,
		    struct flat_sections *sections, struct error *err)
{
	struct tally tally = { 0 };

	VEC_EACH(each, &document->sections) {
		const struct section *section = *each;

		if (section->kind != SECTION_PMU || section->removed ||
		    streq(section->name, EVERY_CORE_PMU))
			continue;

		struct flat_section *flat = VEC_PUSH(sections, (struct flat_section){ 0 });
		int r = section_flatten(document, section, flat, err);

		tally_entries(&tally, &flat->section.keys);
		tally_entries(&tally, &flat->section.files);
		r = r ?: check_tally(&tally, section->where, err);
		r = r ?: add_def(&flat->section, machine, err);
		if (r < 0)
			return r;

		const struct pmu_def *def = machine->defs.at[machine->defs.n - 1];

		tally.files += def->files.n * def->instances;
		if (check_tally(&tally, section->where, err) < 0)
			return -E2BIG;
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
	if (r < 0)
		return r;
	event_sources_build(machine);
	r = event_lists_load(document_find(document, SECTION_MACHINE, ""), &request->events,
			     machine, err);
	for (size_t i = 0; r == 0 && i < sections.n; i++)
		r = check_forwards(machine, machine->defs.at[i], err)
			    ?: rates_build(&sections.at[i].section, sections.at[i].own_layer,
					   machine->defs.at[i], &machine->arena, err);
	return r;
}
