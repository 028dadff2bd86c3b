/*
 * What lscpu says of the CPUs: counts and names, but not which CPU is where. Other sources may give
 * the same facts.
 */
#pragma once

#include "base/text.h"

enum summary_field {
	/* These are of the whole machine, and kind 0 has them. */
	SUMMARY_ARCHITECTURE,
	SUMMARY_ADDRESS_SIZES,
	SUMMARY_CPUS,
	SUMMARY_ONLINE,
	SUMMARY_OFFLINE,
	SUMMARY_BOOKS,
	SUMMARY_DRAWERS,
	SUMMARY_HYPERVISOR,
	/* These are of one kind of CPU. */
	SUMMARY_VENDOR,
	SUMMARY_NAME,
	SUMMARY_FAMILY,
	SUMMARY_MODEL,
	SUMMARY_STEPPING,
	SUMMARY_MACHINE_TYPE,
	SUMMARY_THREADS, /* On each core. */
	SUMMARY_CORES,   /* On each cluster if there are clusters, or else on each socket. */
	SUMMARY_CLUSTERS,
	SUMMARY_SOCKETS, /* In each book if there are books. */
	SUMMARY_MHZ,
	SUMMARY_MAX_MHZ,
	SUMMARY_MIN_MHZ,
	SUMMARY_SCALING, /* The current speed, in percent of the highest. */
	SUMMARY_DYNAMIC_MHZ,
	SUMMARY_STATIC_MHZ,
	SUMMARY_BOGOMIPS,
	SUMMARY_FLAGS,
	SUMMARY_FIELDS
};

enum {
	MAX_CPU_KINDS = 8,
	MAX_SUMMARY_CACHES = 8,
};

struct summary_cache {
	const char *name; /* Such as "L1d" or "L2". */
	uint64_t kib;
	int instances; /* 0 if it is not said. */
	bool is_total; /* @kib is the sum of all instances, and not the size of each. */
};

/* All zero is empty. Values are spelt as lscpu does, and are NULL where nothing is said. */
struct cpu_summary {
	const char *values[MAX_CPU_KINDS][SUMMARY_FIELDS];
	int last_kind;
	struct summary_cache caches[MAX_SUMMARY_CACHES];
	int cache_count;
	bool is_whole; /* What it does not mention, the machine lacks. */
};

/* A number from 1 to MAX_CPUS, or 0. */
int summary_count(const struct cpu_summary *summary, int kind, enum summary_field field);
/* Gives the field to the first kind of CPU, unless it has a value. @value is not copied. */
void summary_offer(struct cpu_summary *summary, enum summary_field field, const char *value);
