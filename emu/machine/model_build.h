/* From a PMU's "usual.", "let.", "rate." and "qualifier." keys to its model. */
#pragma once

#include "emu/machine/machine.h"

enum model_key {
	MODEL_USUAL,
	MODEL_LET,
	MODEL_RATE,
	MODEL_QUALIFIER
};

/* Collects a struct pmu_def's keys of the kind that is the row's @variant. */
extern const struct key_type key_type_model;

/*
 * Builds each PMU's model from the keys that were collected. @quantities are the rows that describe
 * a struct workload_spec. The machine's timeline must be built.
 */
int models_build(struct machine *machine, const struct key *quantities, struct error *err);
