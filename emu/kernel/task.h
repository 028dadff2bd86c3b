/*
 * The tasks that the emulated kernel knows, and the machine's CPUs that each may run on.
 *
 * A task gets a record when it opens an event, is counted or sets its affinity. One with no record
 * may run anywhere, so a program that does none of this costs nothing.
 */
#pragma once

#include "emu/backing/task_watch.h"

enum task_state {
	TASK_POLLED,   /* We ask /proc whether it still lives, and guess at its children. */
	TASK_FOLLOWED, /* The host tells us of its forks, execs and exit. */
	TASK_ENDED,
};

/* See memory_policy.h. */
struct memory_policy {
	int mode; /* With its flags. */
	struct cpuset nodes;
};

struct task {
	pid_t id; /* In our own PID namespace, as is @process. */
	pid_t process;
	uint64_t serial; /* Unlike the id, it is never used again. */
	enum task_state state;
	int cpu;                      /* Where it is taken to be: the first that it may run on. */
	VEC(struct cohort *) cohorts; /* One for each event that counts it. See count.h. */

	/* These belong to emu/trap/task_place.c. */
	bool has_covered_status;
	bool asks_for_its_cpu;

	/* These belong to task.c. */
	struct memory_policy *policy; /* NULL if it was never set. */
	struct cpuset *mask;          /* NULL if it was never set. */
	int handle;
	size_t holders;
	unsigned int ticks_since_end;
};

DEFINE_VEC(task_list, struct task *);

/* @online is the machine's, and must outlive the table. */
struct tasks *tasks_new(struct host *host, const struct cpuset *online);
void tasks_free(struct tasks *tasks);

/* The living task with that id; its record is made if need be. NULL if there is no such task. */
struct task *tasks_get(struct tasks *tasks, pid_t id);
/* The last record for that id, even of a task that has just ended, or NULL. */
struct task *tasks_peek(const struct tasks *tasks, pid_t id);
/* Every record. Some may have ended. */
const struct task_list *tasks_all(const struct tasks *tasks);

/* A record that is held stays valid after its task has ended. @task may be NULL. */
struct task *task_hold(struct task *task);
void task_release(struct task *task);

/* The online CPUs that @task may run on; never none. NULL stands for a task with no record. */
void tasks_usable_cpus(const struct tasks *tasks, const struct task *task, struct cpuset *ret);
/* The same by id. It makes a record only where the mask has to be guessed. */
void tasks_usable_cpus_of(struct tasks *tasks, pid_t id, struct cpuset *ret);
/* Leaves task->cpu as it is: see tasks_first_cpu(). */
void tasks_set_mask(struct tasks *tasks, struct task *task, const struct cpuset *mask);
int tasks_first_cpu(const struct tasks *tasks, const struct task *task);

void task_set_memory_policy(struct task *task, const struct memory_policy *policy);
/*
 * Its own, or else that of its nearest ancestor which has one. libnuma sets a policy in every
 * program as it starts, so that is no reason to follow a task's forks.
 */
struct memory_policy tasks_memory_policy_of(struct tasks *tasks, pid_t id);

/* Makes @task TASK_FOLLOWED if the host allows it. */
void tasks_follow(struct tasks *tasks, struct task *task);
/* Appends what the followed tasks have done. The next three functions enter it in the table. */
void tasks_take_changes(struct tasks *tasks, struct task_changes *changes);
/* Gives the child, which has its creator's mask. */
struct task *tasks_add_child(struct tasks *tasks, const struct task *creator,
			     const struct task_change *fork);
/* Gives the task that executed, or NULL. A thread that does so takes over its process's id. */
struct task *tasks_find_executed(struct tasks *tasks, const struct task_change *exec);
void tasks_end(struct tasks *tasks, struct task *task);
/* From now on, an unknown task may be the child of a followed one. */
void tasks_note_lost_changes(struct tasks *tasks);

/* Drops the records of ended tasks, whose last samples have been seen by now. */
void tasks_tick(struct tasks *tasks);
bool tasks_need_ticks(const struct tasks *tasks);
