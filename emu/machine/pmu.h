/* A PMU: one definition, shared by its identical instances. */
#pragma once

#include "emu/event/source.h"
#include "emu/machine/driver.h"
#include "emu/machine/model.h"
#include "emu/machine/topology.h"

#define HOST_PMUS "/sys/bus/event_source/devices"

struct pmu_def {
	const char *section; /* The NAME of its [pmu NAME]. */
	struct where where;
	struct files files;           /* Only those that the profile gives. */
	struct event_catalog catalog; /* Its format fields and named events. */
	struct entries vendor;        /* The vendor. keys, earlier layers first. */
	struct driver driver;
	struct model model;

	enum level per;
	enum level scope;
	bool has_cpumask;
	const struct cpuset *cpumask; /* If given outright; see pmu_cpumask(). */
	const struct cpuset *cpus;    /* Likewise; see pmu_cpus(). */

	size_t first; /* Its instances are these of machine->pmus. */
	size_t instances;
};

struct pmu {
	const struct pmu_def *def;
	const struct event_source *source; /* The same PMU, as event strings see it. */
	const char *name;
	const char *path; /* Under devices/. */
	uint32_t type;
	int number;  /* {n} */
	int index;   /* {i} */
	int unit;    /* The group of def->per that it serves. */
	size_t turn; /* Its place among the instances. */

	/* As at boot. A run changes its own copies, in a struct pmu_state. */
	int mux_interval_ms;
	int rdpmc;
};

/* Appends "config=0x1b7,config1=0x10", without the further words that are 0. */
void pmu_print_config(const struct config *config, struct buf *out);
/* Whether a later layer removed or broke the event. */
bool pmu_lost_event(const struct pmu_def *def, const char *name);

bool pmu_serves(const struct topology *topology, const struct pmu *pmu, int cpu);
/* The CPUs that its "cpumask" and "cpus" files list while the CPUs in @online are up. Each says
 * whether it has that file. */
bool pmu_cpumask(const struct topology *topology, const struct pmu *pmu,
		 const struct cpuset *online, struct cpuset *ret);
bool pmu_cpus(const struct topology *topology, const struct pmu *pmu, const struct cpuset *online,
	      struct cpuset *ret);

/* For the placeholders of one instance. */
struct pmu_place {
	const struct topology *topology;
	const struct pmu *pmu;
};

/* The result lives as long as @place. */
struct placeholders pmu_placeholders(const struct pmu_place *place);
/* The trimmed text of a file that the profile gives, on the heap; else NULL. */
char *pmu_file_line(const struct topology *topology, const struct pmu *pmu, const char *path);
