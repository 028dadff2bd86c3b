/* A PMU: one definition, shared by its identical instances. */
#pragma once

#include "emu/machine/driver.h"
#include "emu/machine/topology.h"

#define HOST_PMUS "/sys/bus/event_source/devices"

enum event_state {
	EVENT_COMPLETE,
	EVENT_HAS_PARAMETERS, /* @config has 0 for each. */
	EVENT_BROKEN,         /* It does not encode; terms_encode() of its name says why. */
};

struct named_event {
	const char *name;
	const char *terms;       /* As in an events/ file. */
	const struct file *file; /* NULL for one that comes from a vendor's list. */
	struct config config;
	uint64_t counters; /* The only ones that can count it; 0 leaves that to "place". */
	enum event_state state;
};

struct pmu_def {
	const char *section; /* The NAME of its [pmu NAME]. */
	struct where where;
	struct files files;             /* Only those that the profile gives. */
	VEC(struct field) fields;       /* Sorted by name. */
	VEC(struct named_event) events; /* Sorted by name, ignoring case. */
	struct entries vendor;          /* The vendor. keys, earlier layers first. */
	struct driver driver;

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

/* Lists the fields and events of def->files. */
void pmu_index_files(struct pmu_def *def, struct arena *arena);
/* Sorts and encodes def->events, after more were added. */
void pmu_index_events(struct pmu_def *def);

/* Each gives NULL if there is none. Events are found in any letter case. */
const struct field *pmu_find_field(const struct pmu_def *def, const char *name);
const struct named_event *pmu_find_event(const struct pmu_def *def, const char *name);
/* The bits that a term sets: a field's or a whole word's. None for any other name. */
struct field pmu_term_field(const struct pmu_def *def, const char *name);
/* The event that has just this config. One of events/ comes before a vendor's. */
const struct named_event *pmu_find_config(const struct pmu_def *def, const struct config *config);
/* Whether a later layer removed or broke the event. */
bool pmu_lost_event(const struct pmu_def *def, const char *name);
/* Whether a file of events/ tells of an event (NAME.scale) rather than being one. */
bool event_file_is_note(const char *name);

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
