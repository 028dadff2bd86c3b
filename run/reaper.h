/*
 * A program's life under pmufs. A reaper process stands between the two, so that whichever of
 * the three is killed, the program's descendants are still somebody's to end.
 */
#pragma once

#include <signal.h>

struct reaper {
	pid_t pid;
	int status_fd;
	sigset_t old_mask;
	struct sigaction old_child_action;
};

/*
 * Like fork(): gives 0 in the process that is to become the program, 1 in the caller, or a
 * negative errno. @unwanted_fd is closed in the reaper.
 */
int reaper_fork(struct reaper *reaper, int unwanted_fd);
/* Passes signals on until the last descendant is gone. Gives the program's wait status. */
int reaper_wait(struct reaper *reaper);

/* Kills and reaps them all. The caller must be a subreaper. */
void kill_descendants(void);
