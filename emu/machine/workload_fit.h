/* Making a whole workload, whose quantities fit each other, from the few that a profile gives. */
#pragma once

#include "emu/machine/workload.h"

/* The usual workload of a machine whose profile says nothing of it. */
extern const struct workload default_workload;

/* A PMU's usual workload: what its "usual." keys, in @spec, make of @base. */
struct workload workload_usual(const struct workload *base, const struct workload_spec *spec);
/* The workload that has all that @spec gives, and is otherwise as like @usual as it can be. */
struct workload workload_fit(const struct workload *usual, const struct workload_spec *spec);
/*
 * @workload with its main quantities each moved by up to the share @noise, as @seed decides. The
 * negative of @noise moves each as far the other way.
 */
struct workload workload_disturb(const struct workload *workload, double noise, uint64_t seed);
