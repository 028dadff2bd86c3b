/*
 * A context holds the groups that compete for one PMU, on one CPU or for one task, and keeps the
 * share of each up to date.
 *
 * A program enables its events one after another. So a change only marks its context, and the
 * schedule runs when somebody reads, or when the context has been quiet for a while.
 */
#pragma once

#include "emu/kernel/event.h"

DEFINE_VEC(context_list, struct pmu_context *);

/* @state must outlive the table. */
struct contexts *contexts_new(const struct machine_state *state);
void contexts_free(struct contexts *contexts);

/* Puts a group in the context of its PMU, or moves it there. Sets leader->context. */
void contexts_place(struct contexts *contexts, struct open_event *leader, uint64_t now);
void context_leave(struct open_event *leader, uint64_t now);
/* Its groups, or what they ask for, have changed. */
void context_touch(struct pmu_context *context, uint64_t now);
/* The same for every context, after a change to the machine. */
void contexts_touch_all(struct contexts *contexts, uint64_t now);

/* Whether a read would need context_update() first. */
bool context_is_stale(const struct pmu_context *context);
/* Runs the schedule. A pinned group that gets no counter becomes EVENT_FAILED. */
void context_update(struct pmu_context *context, uint64_t now);
/* The group's share while its task is on @cpu, whether or not the task is taken to be there. */
double context_share_on(struct open_event *leader, int cpu, uint64_t now);
/* Appends the leaders whose closing would change its shares, on the heap. */
void context_list_rivals(const struct pmu_context *context, struct event_list *leaders);

/* Every context that is stale, or whose counters are short. */
const struct context_list *contexts_busy(const struct contexts *contexts);
/* Whether it is stale, and nothing has changed in it for a while. */
bool context_is_due(const struct pmu_context *context, uint64_t now);
/* Takes those that are no longer busy off that list, and frees the empty ones. */
void contexts_tidy(struct contexts *contexts);

/* Whether an open event of that PMU could be on the same CPU at the same time as @spec. */
bool contexts_have_overlap(const struct contexts *contexts, const struct event_spec *spec);
