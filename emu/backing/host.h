/* The host's own events, which back the machine's. */
#pragma once

#include "emu/kernel/open_check.h"

/* What an emulated event's count is made from. */
struct source {
	long double factor;
	uint64_t fixed;
	struct config config;
	uint32_t type; /* The host's. */
	bool is_fixed; /* It reads @fixed once the clock has run. */
	bool is_probe; /* config1, unless it is 0, points at the name of a function or a file. */
	bool probes_file;
};

/* All zero, then host_init(). */
struct host {
	struct cpuset cpus; /* Those that we may run on. */
	VEC(int) list;
	struct map pmus; /* By name, as they are asked for. */
	struct arena arena;
};

void host_init(struct host *host);
void host_free(struct host *host);

/* The host's CPU that stands in for one of the machine's. */
int host_cpu(const struct host *host, int cpu);
uint64_t host_max_sample_rate(void);
/*
 * What perf_event_mlock_kb must say if a buffer for each of @cpus is to fit the host's allowance
 * for this user; 0 if the host's own value will do.
 */
uint64_t host_buffer_allowance_kb(int cpus);

/* A steady rate on the clock, different for each config. */
struct source source_default(const struct event_spec *event);
/* The source that the profile gives the event. Fails where the host has no such event. */
int source_find(struct host *host, const struct event_spec *event, struct source *ret,
		struct error *err);
bool source_is_clock(const struct source *source);
/* The machine's count for one of the host's. */
uint64_t source_scale(const struct source *source, long double counted);

/* The descriptor, or a negative errno. */
int host_open(union attr *attr, pid_t task, int cpu, int group_fd, uint64_t flags);
/* Whether that result means that the host lets us open no such event at all. */
bool host_denies(int result);
