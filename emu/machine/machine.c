#include "emu/machine/machine.h"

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

const char *machine_kernel_name(const struct machine *machine)
{
	return kernel_version_nearest(machine->kernel)->name;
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
