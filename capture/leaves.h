/* The answers of CPUID that a dump holds. */
#pragma once

#include "capture/dump.h"
#include "emu/machine/cpuid_leaf.h"

enum {
	/* For a source that shows one CPU, and does not say which. */
	UNNAMED_CPU = -1
};

struct dump_leaves {
	struct cpuset cpus; /* Those that the sources name. */
	struct cpuid_leaves by_cpu[MAX_CPUS];
	struct cpuid_leaves unnamed;
};

/* A later answer replaces an earlier one. What no profile can give is dropped. */
void dump_add_leaf(struct dump *dump, int cpu, const struct cpuid_leaf *leaf);
/* Those of the first CPU whose leaves 0 and 1 make sense, or NULL. */
const struct cpuid_leaves *dump_first_leaves(const struct dump *dump);

/* Reads a line of hwloc-gather-cpuid, "MASK EAX EBX ECX EDX => EAX EBX ECX EDX". */
bool leaf_parse_hwloc_line(const char *line, struct cpuid_leaf *ret);
/* Reads a line of "cpuid -r", "0xLEAF 0xSUBLEAF: eax=0x... ebx=0x... ecx=0x... edx=0x...". */
bool leaf_parse_raw_line(const char *line, struct cpuid_leaf *ret);
