/*
 * An event's count and times: what its backing counted, at the machine's rate, for the share of
 * the time that it had a counter.
 *
 * An inherited event counts several tasks, and one of them may move to a CPU where the event can't
 * run. The tasks are therefore kept in cohorts, each on one CPU with one share. The first cohort's
 * backing counts all of them. A task that leaves its cohort starts a new one, whose backing counts
 * only that task and its later children, and is subtracted from the cohort that it left.
 */
#pragma once

#include "emu/event/read_format.h"
#include "emu/kernel/event.h"

/* Sets event->count, which takes over @backing. */
void count_start(struct open_event *event, struct backing *backing);
void count_free(struct open_event *event);

/* The first cohort's. */
struct backing *count_backing(const struct open_event *event);
/* Goes on from the present count with another backing, and one cohort. */
void count_replace_backing(struct open_event *event, struct backing *backing, uint64_t now);
/* Passes an ioctl to the backing of each cohort. Gives the first one's result. */
int count_ioctl(struct open_event *event, unsigned int command, uint64_t argument);

/* Starts or stops the backings, to match the switches of @event and of its leader. */
int count_follow_switches(struct open_event *event, uint64_t now);
/* Adds what the backings have counted since the last time, at the present shares. */
void count_settle(struct open_event *event, uint64_t now);
/* As of the last count_settle(). None of them ever goes down, but for the value at a reset. */
struct read_values count_values(struct open_event *event);
/* What the event counts, at the present rate, while the host counts @amount. */
long double count_scale(const struct open_event *event, long double amount);
/* The same for a sample's period. The host has already left out the modes that are excluded. */
long double count_scale_period(const struct open_event *event, long double period);
void count_reset(struct open_event *event, uint64_t now);
void count_add_lost(struct open_event *event, uint64_t records);

/* Appends the CPU of each cohort, on the heap, unless it is there already. */
void count_list_cpus(const struct open_event *event, struct numbers *cpus);
/* The schedule offers a share for each of those CPUs, and then commits them together. */
void count_offer_share(struct open_event *event, int cpu, double share);
void count_commit_shares(struct open_event *event, uint64_t now);
/* Whatever it counts from now until the next commit gets the shares of that commit. */
void count_forget_shares(struct open_event *event);
bool count_has_shares(const struct open_event *event);

/* The event that a cohort belongs to, for each of task->cohorts. */
struct open_event *cohort_event(const struct cohort *cohort);
/* Puts @child in those cohorts of its creator whose events it inherits. */
void cohorts_inherit(const struct task *creator, struct task *child);
/* Takes an ended task out of its cohorts. */
void cohorts_leave(struct task *task, uint64_t now);
/* Makes the cohorts right for the task's new task->cpu. Their shares must then be worked out. */
void cohorts_follow(struct task *task, const struct cpuset *online, uint64_t now);
