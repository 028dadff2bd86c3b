/* A fork, an exec or an exit. */
#pragma once

#include <sys/types.h>

#include "base/mem.h"

enum task_change_kind {
	TASK_FORKED,
	TASK_EXECUTED,
	TASK_EXITED,
	TASK_CHANGES_LOST,
};

struct task_change {
	enum task_change_kind kind;
	pid_t task;
	pid_t process;
	pid_t creator; /* For a fork. */
	uint64_t time;
};

DEFINE_VEC(task_changes, struct task_change);
