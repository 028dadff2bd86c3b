/* The numbers that /proc/cpuinfo gives for each CPU. */
#pragma once

#include "capture/dump.h"

/* Each is -1 where the line is missing. */
struct cpu_stanza {
	int cpu;
	int socket_id;
	int core_id;
	int siblings; /* These two count on its socket. */
	int cores;
	int part; /* Of an Arm core. */
};

DEFINE_VEC(cpu_stanzas, struct cpu_stanza);

/* On the heap, in the order of the file. */
struct cpu_stanzas stanzas_parse(const struct dump *dump);
