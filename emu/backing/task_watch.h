/*
 * Hearing of forks, execs and exits without trapping them: a trapped fork could fail with EINTR.
 * An inherited dummy event of the host writes a record for each, and a fork's names the very
 * thread that made it.
 */
#pragma once

#include "emu/backing/host.h"
#include "emu/backing/task_change.h"

/* It asks nothing of the host until a task is followed. */
struct task_watch *task_watch_new(struct host *host);
void task_watch_free(struct task_watch *watch);

/* From now on, tells of @task and of all that it creates. Fails as the host does. */
int task_watch_follow(struct task_watch *watch, pid_t task);
/* Appends what has happened since the last call, oldest first, on the heap. */
void task_watch_take(struct task_watch *watch, struct task_changes *changes);
