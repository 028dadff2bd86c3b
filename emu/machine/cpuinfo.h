/* /proc/cpuinfo, and the placeholders of a CPU. */
#pragma once

#include "emu/machine/machine.h"

/* Reads [cpuinfo], or makes a plain one from the description and the cpuid. */
int cpuinfo_build(const struct document *document, struct machine *machine, struct error *err);
/* Appends the file as it is for the CPUs that are online now. */
int cpuinfo_print(const struct machine *machine, const struct cpuset *online, struct buf *out,
		  struct error *err);

/* Set @cpu to each CPU in turn. */
struct cpu_place {
	const struct topology *topology;
	int cpu;
	int online;
	int32_t *siblings; /* By socket: its online CPUs. */
	int32_t *cores;    /* By socket: its cores that have one. */
};

/* The result lives as long as @place and @arena. */
struct placeholders cpu_placeholders(const struct topology *topology, const struct cpuset *online,
				     struct cpu_place *place, struct arena *arena);
