#include "emu/machine/load.h"

#include "emu/machine/cpuid_build.h"
#include "emu/machine/cpuinfo.h"
#include "emu/machine/keys.h"
#include "emu/machine/model_build.h"
#include "emu/machine/pmus.h"
#include "emu/machine/settings.h"
#include "emu/machine/topology_build.h"

static int read_settings(const struct document *document, struct machine *machine,
			 struct error *err)
{
	const struct key *const groups[] = { label_keys, setting_keys, hidden_setting_keys };
	const struct key_reader reader = { .section = document_machine(document),
					   .object = machine,
					   .arena = &machine->arena,
					   .err = err };

	settings_set_defaults(machine);
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		const int r = keys_read(groups[i], &reader);

		if (r < 0)
			return r;
	}
	return 0;
}

static int read_sys_files(const struct document *document, struct machine *machine,
			  struct error *err)
{
	const struct section *sys = document_find(document, SECTION_SYS, "");

	if (!sys)
		return 0;
	return files_build(&sys->files, &machine->arena, &machine->sys, err);
}

static void read_matches(const struct document *document, struct machine *machine)
{
	VEC_EACH(section, &document->sections) {
		if ((*section)->kind != SECTION_TEMPLATE)
			continue;

		AUTO_VEC struct entries entries = section_get_all(*section, "match");

		VEC_EACH(entry, &entries)
			ARENA_PUSH(&machine->arena, &machine->matches,
				   (struct driver_match){ .template_name = (*section)->name,
							  .text = entry->value,
							  .where = entry->where });
	}
}

static int read_workload(const struct document *document, struct machine *machine,
			 struct error *err)
{
	const struct key *const groups[] = { quantity_keys, noise_keys, phase_keys, NULL };
	const int r = timeline_build(document, groups, &machine->arena, &machine->timeline, err);

	if (r < 0)
		return r;
	return models_build(machine, quantity_keys, err);
}

static int build(const struct document *document, const struct profile_request *request,
		 struct machine *machine, struct error *err)
{
	int r = read_settings(document, machine, err);

	if (r < 0)
		return r;
	if (request->kernel)
		settings_set_release(machine, request->kernel);
	r = topology_build(document, &machine->arena, &machine->topology, err);
	if (r < 0)
		return r;
	r = cpuinfo_build(document, machine, err);
	if (r < 0)
		return r;
	r = pmus_build(document, &request->events, machine, err);
	if (r < 0)
		return r;
	r = read_workload(document, machine, err);
	if (r < 0)
		return r;
	if (!document->only_encodes)
		r = cpuid_build(document, machine, err);
	if (r < 0)
		return r;
	read_matches(document, machine);
	return read_sys_files(document, machine, err);
}

int machine_load(const struct profile_request *request, struct machine **ret, struct error *err)
{
	AUTO_MACHINE struct machine *machine = xcalloc(1, sizeof(*machine));
	AUTO(document_free)
	struct document document = { .arena = &machine->arena, .schema = &profile_schema };
	int r = profile_read(request, &document, err);

	if (r < 0)
		return r;
	machine->name = arena_strdup(&machine->arena, request->name);
	r = build(&document, request, machine, err);
	if (r < 0)
		return r;
	*ret = TAKE(machine);
	return 0;
}
