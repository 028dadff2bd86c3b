/* What the emulated kernel tells of each perf_event_open. */
#pragma once

#include <sys/types.h>

#include "emu/machine/machine.h"

struct open_record {
	const union attr *attr; /* As requested; all zero if it could not be read. */
	const struct pmu *pmu;  /* The one that took or refused it, or NULL. */
	struct config config;   /* As that PMU saw it, after a generic event was mapped. */
	pid_t caller;           /* A thread. */
	int pid;                /* The call's own arguments. */
	int cpu;
	int group_fd;
	uint64_t flags;
	int result;                /* A descriptor, or a negative errno. */
	const char *why;           /* For a refusal; else "". */
	bool is_synthetic;         /* Its count is made from another event's. */
	uint64_t synthetic_fields; /* The bits of sample_type that pmufs fills. */
};

/* They may all be NULL. They are called from the supervisor's thread. */
struct observer {
	void (*opened)(void *data, const struct open_record *record);
	void (*notice)(void *data, const char *text);
	void (*explain)(void *data, const char *text); /* What only "--explain" shows. */
	void *data;
};
