#include "emu/machine/state.h"

struct machine_state machine_state_at_boot(const struct machine *machine)
{
	struct machine_state state = {
		.machine = machine,
		.online = machine->topology.online,
		.paranoid = machine->paranoid,
		.nmi_watchdog = machine->nmi_watchdog,
		.pmus = xcalloc(machine->pmus.n, sizeof(*state.pmus)),
	};

	for (size_t i = 0; i < machine->pmus.n; i++) {
		state.pmus[i].mux_interval_ms = machine->pmus.at[i].mux_interval_ms;
		state.pmus[i].rdpmc = machine->pmus.at[i].rdpmc;
	}
	return state;
}

void machine_state_free(struct machine_state *state)
{
	free(TAKE(state->pmus));
}

const struct pmu_state *machine_state_of_pmu(const struct machine_state *state,
					     const struct pmu *pmu)
{
	return &state->pmus[pmu - state->machine->pmus.at];
}
