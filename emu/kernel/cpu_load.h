/*
 * How long the program's tasks have run on each of the machine's CPUs, which is what a CPU-wide
 * event of a core PMU counts. It costs nothing until such an event is open.
 *
 * The tasks are kept in teams that have the same affinity. An inherited clock of the host counts a
 * team's first task and all that it creates. A task that changes its affinity starts a new team,
 * whose time is taken off that of the team which it left.
 */
#pragma once

#include "emu/backing/backing.h"
#include "emu/kernel/task.h"

struct cpu_load *cpu_load_new(struct host *host, struct tasks *tasks, int cpu_limit);
/* Every backing must have been freed. */
void cpu_load_free(struct cpu_load *load);

/*
 * A backing whose value is the time that tasks have run on @cpu, and whose other times are the wall
 * clock's. NULL if the host won't tell.
 */
struct backing *cpu_load_open(struct cpu_load *load, int cpu, enum backing_start start);

/* These keep it up to date. @creator may be NULL. */
void cpu_load_enter_fork(struct cpu_load *load, const struct task *creator, struct task *child);
void cpu_load_enter_exit(struct cpu_load *load, struct task *task, uint64_t now);
/* Call it after the CPUs that @task may run on have changed. */
void cpu_load_follow_task(struct cpu_load *load, struct task *task, uint64_t now);
