/*
 * The backing of a task's software event where the host opens no events: the CPU time, faults and
 * switches that /proc shows for each task. Whoever traces the tasks tells of their forks, execs
 * and exits, so it follows children as the host's event would.
 */
#pragma once

#include "emu/backing/backing.h"
#include "emu/backing/task_change.h"

/* @first is the traced task that all others descend from. */
struct usage *usage_new(pid_t first);
/* Its backings must have been freed. @usage may be NULL. */
void usage_free(struct usage *usage);

/* The task must still be stopped at its fork or exec. An exec's creator is its former id. */
void usage_note_change(struct usage *usage, const struct task_change *change);
/* Takes the last reading of a task, while /proc still shows it. */
void usage_settle_task(struct usage *usage, pid_t id, uint64_t now);

/* These two stand in for task_watch.h. */
bool usage_follows(const struct usage *usage, pid_t id);
void usage_take_changes(struct usage *usage, struct task_changes *changes);

/* -EPERM, as from the host, for all that /proc can't tell. */
int usage_open(struct host *host, const struct backing_request *request, struct backing **ret);
