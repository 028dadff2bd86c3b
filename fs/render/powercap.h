/* /sys/class/powercap: the energy counters of the "power" PMU, as files. */
#pragma once

#include "fs/render/renderer.h"

#define POWERCAP_CLASS_PATH "class/powercap"
#define POWERCAP_DEVICES_PATH "devices/virtual/powercap"
#define POWERCAP_ENERGY_FILE "energy_uj"

/* The counter starts again from 0 after this. Linux's is 32 bits of 2^-14 J, rounded as here. */
#define POWERCAP_MAX_ENERGY_UJ UINT64_C(262143328850)

/* The event whose energy a zone shows. */
struct powercap_event {
	const struct pmu *pmu;
	const struct named_event *event;
	double joules_per_count;
};

/* Each zone's energy is 0 until fs/serve/energy.h makes it count. */
void render_powercap(struct renderer *renderer);

/* Says whether @zone is a zone's directory that render_powercap() made for @machine. */
bool powercap_find_event(const struct machine *machine, const struct tree_node *zone,
			 struct powercap_event *ret);
