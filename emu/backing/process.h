/* What /proc and pidfds tell of the host's tasks. A task is a thread, as in Linux. */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "base/mem.h"

enum {
	MAX_PID_NAMESPACES = 33
};

DEFINE_VEC(task_ids, pid_t);

struct task_status {
	pid_t process;
	pid_t parent;
	pid_t tracer;            /* The thread that traces it, or 0. */
	uint64_t caught_signals; /* Signal N is bit N - 1. */
	/* How many PID namespaces it is below ours, and its id in ours and in each of those. */
	int depth;
	pid_t ids[MAX_PID_NAMESPACES];
};

/* -ESRCH if there is no such task. */
int task_read_status(pid_t task, struct task_status *ret);
bool task_exists(pid_t task);
/* Whether a task with that id has executed a program, and is not on its way out. */
bool task_runs_own_program(pid_t task);
/* A number that changes when the task executes a program, or ends. */
uint64_t task_program_stamp(pid_t task);

/* A descriptor that stands for this task, and not for a later one with its id; or -1. */
int task_open_handle(pid_t task);
bool task_handle_is_alive(int handle);

/* Appends the threads of @task's process, on the heap. */
void task_list_threads(pid_t task, struct task_ids *threads);
/* Appends the processes that this very thread made, on the heap. */
void task_list_children(pid_t task, struct task_ids *children);

/* Our id for the task that @viewer knows as @id in its own PID namespace, or -ESRCH. */
pid_t task_id_from_namespace(pid_t viewer, pid_t id);

/* A descriptor of our own for @task's @fd, or a negative errno. */
int task_copy_fd(pid_t task, int fd);
