/*
 * How the workload changes during a run: [workload], its phases and their noise.
 *
 * At any time the workload is in one of a fixed number of states. A phase has one state, or several
 * if there is noise; so what an event counts is one number for each state, worked out when it
 * opens.
 */
#pragma once

#include "emu/machine/workload.h"

enum {
	MAX_PHASES = 64
};

struct phase {
	struct workload_spec
		spec; /* It is first, so that a phase serves as the object of its keys. */
	double noise;
	double noise_seconds; /* How long the noise keeps one value. */
	int seed;
	double seconds;
	const char *name;
	uint64_t end; /* In nanoseconds from the start of the first phase. */
};

struct timeline {
	struct phase steady; /* [workload] */
	VEC(struct phase)
	phases; /* With what they inherit. Only @steady, if the profile has none. */
	size_t states_per_phase;
};

/* A double, up to @high. It is not written while it is 0. */
extern const struct key_type key_type_seconds;

/* @groups are the rows that describe a struct phase, and then NULL. */
int timeline_build(const struct document *document, const struct key *const *groups,
		   struct arena *arena, struct timeline *ret, struct error *err);

size_t timeline_states(const struct timeline *timeline);
/* The workload in that state, on a PMU whose usual one is @usual. */
struct workload timeline_workload(const struct timeline *timeline, size_t state,
				  const struct workload *usual);
const struct phase *timeline_phase_of(const struct timeline *timeline, size_t state);

/* Times are in nanoseconds from the start of the run. */

size_t timeline_state_at(const struct timeline *timeline, uint64_t time);
/* The mean, from one time to another, of something that has a value for each state. */
double timeline_mean(const struct timeline *timeline, const double *by_state, uint64_t from,
		     uint64_t to);
/* The same over a long run. */
double timeline_long_mean(const struct timeline *timeline, const double *by_state);
