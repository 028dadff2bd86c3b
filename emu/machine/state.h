/*
 * What a run can change of a machine: CPU hotplug, sysctls and a few files of each PMU. The loaded
 * machine itself never changes, and only holds the values that these start with.
 */
#pragma once

#include "emu/machine/machine.h"

struct pmu_state {
	int mux_interval_ms;
	int rdpmc;
};

struct machine_state {
	const struct machine *machine;
	struct cpuset online;
	int paranoid;
	bool nmi_watchdog;
	struct pmu_state *pmus; /* In the order of machine->pmus. */
};

#define AUTO_MACHINE_STATE AUTO(machine_state_free)

/* The state in which @machine boots. @machine must outlive it. */
struct machine_state machine_state_at_boot(const struct machine *machine);
void machine_state_free(struct machine_state *state);

const struct pmu_state *machine_state_of_pmu(const struct machine_state *state,
					     const struct pmu *pmu);
