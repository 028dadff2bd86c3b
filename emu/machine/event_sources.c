#include "emu/machine/event_sources.h"

#include "base/text.h"
#include "emu/profile/value.h"

static const struct mappings *generic_events_of(const struct pmu_def *def)
{
	return def->driver.takes_generic ? &def->driver.generic : NULL;
}

static void read_type_file(const struct machine *machine, const struct pmu *pmu,
			   struct event_source *source)
{
	const struct file *file = files_find_any(&pmu->def->files, "type");

	source->shown_type = pmu->type;
	if (!file)
		return;

	AUTO_FREE char *line = pmu_file_line(&machine->topology, pmu, "type");
	uint64_t type;

	if (line && parse_digits(line, 10, &type) && type <= UINT32_MAX)
		source->shown_type = (uint32_t)type;
	else
		source->spoiled_type_file = file;
}

/* perf finds this out by opening "cycles" with each core PMU's type. */
static bool uses_extended_type(const struct machine *machine)
{
	const struct generic_id cycles = { .type = PERF_TYPE_HARDWARE,
					   .config = PERF_COUNT_HW_CPU_CYCLES };
	size_t core_pmus = 0;

	VEC_EACH(pmu, &machine->pmus) {
		const struct driver *driver = &pmu->def->driver;
		const struct mapping *mapping = mappings_find(&driver->generic, cycles);

		if (!driver->takes_generic)
			continue;
		if (!driver->extended_type || !mapping || mapping->error)
			return false;
		core_pmus++;
	}
	return core_pmus > 1;
}

void event_sources_build(struct machine *machine)
{
	struct event_sources *sources = &machine->sources;

	sources->at = arena_alloc(&machine->arena, machine->pmus.n, sizeof(*sources->at));
	sources->room = machine->pmus.n;
	sources->last_cpu = cpuset_last(&machine->topology.present);
	sources->uses_extended_type = uses_extended_type(machine);
	VEC_EACH(pmu, &machine->pmus) {
		AUTO_FREE char *alias = pmu_file_line(&machine->topology, pmu, "alias");
		struct event_source *source = &sources->at[sources->n++];

		source->name = pmu->name;
		source->type = pmu->type;
		source->catalog = &pmu->def->catalog;
		source->generic = generic_events_of(pmu->def);
		if (alias)
			source->alias = arena_strdup(&machine->arena, alias);
		read_type_file(machine, pmu, source);
		pmu->source = source;
	}
}

/* A box's one fixed counter is selected by the config that its "place" rule names. */
static bool find_fixed_config(const struct driver *driver, struct config *ret)
{
	VEC_EACH(rule, &driver->rules[RULE_PLACE])
		if (rule->constraint.counters == FIXED_COUNTER(0) &&
		    match_selects_config(&rule->match, ret))
			return true;
	return false;
}

struct vendor_import event_lists_import(struct machine *machine)
{
	struct vendor_import import = { .arena = &machine->arena, .warnings = &machine->warnings };

	VEC_EACH(each, &machine->defs) {
		struct pmu_def *def = *each;
		AUTO_FREE char *identifier = pmu_file_line(
			&machine->topology, &machine->pmus.at[def->first], "identifier");
		struct vendor_target target = {
			.section = def->section,
			.keys = def->vendor,
			.catalog = &def->catalog,
			.generic = generic_events_of(def),
			.counters = driver_counters(&def->driver),
		};

		if (identifier)
			target.identifier = arena_strdup(import.arena, identifier);
		target.has_fixed_config = find_fixed_config(&def->driver, &target.fixed_config);
		for (size_t i = 0; i < def->instances; i++)
			ARENA_PUSH(import.arena, &target.instances,
				   machine->pmus.at[def->first + i].name);
		ARENA_PUSH(import.arena, &import.targets, target);
	}
	return import;
}

/* Gives each event that came from a list a file in events/. */
static void publish_events(struct pmu_def *def, struct where where, struct arena *arena)
{
	/* The catalog points into the old array of files, so that must stay as it is. */
	struct files files = { 0 };

	VEC_EACH(file, &def->files)
		ARENA_PUSH(arena, &files, *file);
	VEC_EACH(event, &def->catalog.events) {
		struct file file = { .where = where, .kind = FILE_BYTES, .mode = -1 };

		if (event->file)
			continue;
		file.path = arena_printf(arena, "events/%s", event->name);
		file.data = arena_printf(arena, "%s\n", event->terms);
		file.size = (uint32_t)strlen(file.data);
		if (!files_find_any(&def->files, file.path))
			ARENA_PUSH(arena, &files, file);
	}
	files_sort(&files);
	def->files = files;
}

static int import_lists(const struct entries *lists, const struct strings *options,
			struct machine *machine, struct error *err)
{
	if (!lists->n && !options->n)
		return 0;

	const struct vendor_import import = event_lists_import(machine);

	/* Each list overrides those before it, so the entry that is tried first comes last. */
	for (size_t i = lists->n; i > 0; i--) {
		const struct entry *entry = &lists->at[i - 1];
		const int r = vendor_import_file(&import, entry->value, entry, err);

		if (r < 0)
			return r;
	}
	VEC_EACH(option, options) {
		const int r = vendor_import_file(&import, *option, NULL, err);

		if (r < 0)
			return r;
	}
	return 0;
}

int event_lists_load(const struct section *settings, const struct strings *options,
		     struct machine *machine, struct error *err)
{
	const struct entry *publish = section_get(settings, "publish_events");
	AUTO_VEC struct entries lists = section_get_all(settings, "events");
	bool publishes = false;
	int r = value_bool(publish, &publishes, err);

	if (r < 0)
		return r;
	r = import_lists(&lists, options, machine, err);
	if (r < 0)
		return r;
	if (publishes)
		VEC_EACH(def, &machine->defs)
			publish_events(*def, publish->where, &machine->arena);
	return 0;
}
