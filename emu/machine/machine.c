#include "emu/machine/machine.h"

#include "base/text.h"
#include "emu/machine/cpuinfo.h"
#include "emu/machine/pmus.h"
#include "emu/profile/value.h"

enum {
	DEFAULT_PARANOID = 2,
	DEFAULT_ATTR_SIZE = 136
};

static const char *text_of(const struct section *section, const char *key)
{
	const struct entry *entry = section_get(section, key);

	return entry ? entry->value : "";
}

/* These reach the environment of a command, so they are kept to what such names hold. */
static int read_identity(const struct section *section, const char *key, const char **ret,
			 struct error *err)
{
	static const char allowed[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,";

	*ret = text_of(section, key);
	if ((*ret)[strspn(*ret, allowed)] || strlen(*ret) > 128)
		return entry_error(
			err, section_get(section, key),
			"write at most 128 letters, digits and '_-.,', with no quotes or spaces");
	return 0;
}

static int read_settings(const struct section *section, struct machine *machine, struct error *err)
{
	static const char *const layouts[] = { "standard", "event-folders", NULL };
	int layout = LAYOUT_STANDARD;
	int r = read_identity(section, "cpuid", &machine->cpuid, err);

	machine->description = text_of(section, "description");
	machine->source = text_of(section, "source");
	machine->paranoid = DEFAULT_PARANOID;
	machine->attr_size = DEFAULT_ATTR_SIZE;
	r = r ?: read_identity(section, "libpfm", &machine->libpfm, err);
	r = r
		    ?: value_int(section_get(section, "paranoid"), INT32_MIN, INT32_MAX,
				 &machine->paranoid, err);
	r = r ?: value_bool(section_get(section, "nmi_watchdog"), &machine->nmi_watchdog, err);
	r = r
		    ?: value_int(section_get(section, "attr_size"), ATTR_SIZE_MIN, ATTR_SIZE_MAX,
				 &machine->attr_size, err);
	r = r ?: value_choice(section_get(section, "layout"), layouts, &layout, err);
	r = r ?: value_int(section_get(section, "shuffle"), 0, INT32_MAX, &machine->shuffle, err);
	machine->layout = (enum layout)layout;
	return r;
}

static void read_matches(const struct document *document, struct machine *machine)
{
	VEC_EACH(section, &document->sections) {
		if ((*section)->kind != SECTION_TEMPLATE)
			continue;

		AUTO_VEC struct entries entries = section_get_all(*section, "match");

		VEC_EACH(entry, &entries)
			ARENA_PUSH(&machine->arena, &machine->matches,
				   (struct driver_match){ (*section)->name, entry->value,
							  entry->where });
	}
}

int machine_load(const struct profile_request *request, struct machine **ret, struct error *err)
{
	AUTO_MACHINE struct machine *machine = xcalloc(1, sizeof(*machine));
	struct arena *arena = &machine->arena;
	AUTO(document_free) struct document document = { .arena = arena };
	int r = profile_read(request, &document, err);

	if (r < 0)
		return r;

	const struct section *sys = document_find(&document, SECTION_SYS, "");

	machine->name = arena_strdup(arena, request->name);
	r = read_settings(document_find(&document, SECTION_MACHINE, ""), machine, err);
	r = r ?: topology_build(&document, arena, &machine->topology, err);
	r = r ?: cpuinfo_build(&document, machine, err);
	r = r ?: pmus_build(&document, request, machine, err);
	if (r == 0 && sys)
		r = files_build(&sys->files, arena, &machine->sys, err);
	if (r < 0)
		return r;
	read_matches(&document, machine);
	*ret = TAKE(machine);
	return 0;
}

void machine_free(struct machine *machine)
{
	if (!machine)
		return;
	map_free(&machine->by_name);
	map_free(&machine->by_type);
	arena_free(&machine->arena);
	free(machine);
}

void machine_release(struct machine **machine)
{
	machine_free(*machine);
}

const struct pmu *machine_find_pmu(const struct machine *machine, const char *name)
{
	return map_get(&machine->by_name, name);
}

const struct pmu *machine_find_type(const struct machine *machine, uint32_t type)
{
	return map_get_bytes(&machine->by_type, &type, sizeof(type));
}

const struct pmu *machine_first_core_pmu(const struct machine *machine)
{
	VEC_EACH(pmu, &machine->pmus)
		if (pmu->def->driver.takes_generic)
			return pmu;
	return NULL;
}
