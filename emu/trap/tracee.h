/* Reaching into the supervised programs: their memory and their descriptors. */
#pragma once

#include <sys/types.h>

#include "base/mem.h"

/* What /proc says of a thread. */
struct lineage {
	pid_t process;
	pid_t parent;
	int namespaces; /* How many PID namespaces it is in. */
};

struct target {
	pid_t thread;
	int pidfd;
	int cursor; /* The descriptor that it was last given. */
	struct lineage lineage;
};

/* A cache, by thread. All zero is empty. */
struct targets {
	struct target slots[128];
	pid_t self;
};

void targets_free(struct targets *targets);

int lineage_read(pid_t thread, struct lineage *ret);
/* Whom a thread has its start from: its process's first thread, or that one's parent. Or 0. */
pid_t task_origin(pid_t thread);
bool task_descends_from(pid_t thread, pid_t ancestor);
bool task_exists(pid_t thread);
/* NULL if it is gone. Valid until the next call with @targets. */
struct target *target_find(struct targets *targets, pid_t thread);

/* All of it, or -EFAULT, or what bars us from the process. */
int target_read(pid_t thread, uint64_t address, void *data, size_t size);
int target_write(pid_t thread, uint64_t address, const void *data, size_t size);

/* A descriptor of our own for the thread's @fd, or a negative errno. */
int target_copy_fd(struct targets *targets, pid_t thread, int fd);
/* Whether the thread's @fd is the same file as our @copy. */
bool target_fd_is(struct targets *targets, pid_t thread, int fd, int copy);
/* A number from @lowest up that is free and will stay so for a while, or -EMFILE. */
int target_free_fd(struct target *target, int lowest);
