/* What a machine is. Once emu/machine/load.h has made one, it never changes. */
#pragma once

#include "emu/machine/pmu.h"
#include "emu/machine/timeline.h"
#include "emu/profile/kernel_version.h"

enum layout {
	LAYOUT_STANDARD,
	LAYOUT_EVENT_DIRECTORIES
};

struct cpuinfo_line {
	const char *text; /* With placeholders, and no newline. */
	bool for_each_cpu;
	struct where where;
};

/* A template's "match" line. */
struct driver_match {
	const char *template_name;
	const char *text;
	struct where where;
};

struct machine {
	struct arena arena;      /* Holds everything below. */
	const char *name;        /* As the user gave it. */
	const char *description; /* These four are "" unless the profile has them. */
	const char *source;
	const char *cpuid;
	const char *libpfm;
	int kernel;          /* LINUX_6_1, LINUX_6_12 or LINUX_7_3: whose tree and rules it has. */
	const char *release; /* What "uname -r" shows, or NULL for the host's. */
	bool has_host_cpuid; /* A run leaves the code of its programs alone. */
	int attr_size;
	enum layout layout;
	int shuffle;

	/* As at boot. A run changes its own copies, in a struct machine_state. */
	int paranoid;
	bool nmi_watchdog;

	struct timeline timeline;
	struct topology topology;
	VEC(struct cpuinfo_line) cpuinfo;
	const struct cpuid_model *cpuid_model; /* NULL unless it is an x86. See cpuid.h. */
	struct files sys;
	VEC(struct pmu_def *) defs;   /* In the order of their sections. */
	VEC(struct pmu) pmus;         /* Likewise, which is the order of registration. */
	struct event_sources sources; /* The same PMUs, for encode() and decode(). */
	VEC(struct driver_match) matches;
	struct strings warnings; /* For the user, from loading. */

	struct map by_name;
	struct map by_type;
};

#define AUTO_MACHINE AUTO(machine_release)

void machine_free(struct machine *machine);
void machine_release(struct machine **machine);

/* Such as "6.12". */
const char *machine_kernel_name(const struct machine *machine);

/* NULL if there is no such PMU. The result lives as long as @machine. */
const struct pmu *machine_find_pmu(const struct machine *machine, const char *name);
const struct pmu *machine_find_type(const struct machine *machine, uint32_t type);
const struct pmu *machine_first_core_pmu(const struct machine *machine);
