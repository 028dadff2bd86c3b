/*
 * How a PMU's events follow from the workload: its "usual.", "let.", "rate." and "qualifier." keys.
 */
#pragma once

#include "emu/event/format.h"
#include "emu/machine/timeline.h"

/* A name that the PMU's expressions may use. */
struct model_variable {
	const char *name;
	const struct entry *let; /* NULL for one of the workload's or the machine's. */
	double *by_state;

	/* Only while the model is built. */
	size_t known_states;
	bool is_in_progress;
};

/* A "rate." key. */
struct model_rate {
	struct config config;
	const char *expression;
};

/* A "qualifier." key. */
struct model_qualifier {
	const struct field *field;
	const char *expression;
};

struct model {
	struct entries keys; /* Those that win, and within each kind the later ones first. */
	const struct timeline *timeline; /* The machine's. */
	struct workload usual;
	const struct workload *workloads; /* By the timeline's state. */

	VEC(struct model_variable) variables;   /* Sorted by name. */
	VEC(struct model_rate) rates;           /* Later keys first. */
	VEC(struct model_qualifier) qualifiers; /* Likewise. */
	const char *other_events;               /* The expression of "rate.*", or NULL. */
};

/* For a qualifier's expression. */
struct qualified_event {
	double count; /* What the event counts without the field. */
	double value; /* The field's. */
};

/* NULL if there is none. */
struct model_variable *model_find_variable(const struct model *model, const char *name);
/* What one of the model's own expressions counts in a nanosecond. @event may be NULL. */
int model_evaluate(const struct model *model, const char *expression, size_t state,
		   const struct qualified_event *event, double *ret, struct error *err);
/* The error for a name that the model lacks. */
int model_refuse_name(const struct model *model, const char *name, struct error *err);
