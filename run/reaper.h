/*
 * A program's life under pmufs. A reaper process stands between the two, so that whichever of
 * the three is killed, the program's descendants are still somebody's to end.
 */
#pragma once

#include <signal.h>
#include <stdatomic.h>

#include "run/descendants.h"

struct reaper {
	pid_t pid;
	/*
	 * pmufs sends it the signals that it gets, and receives the program's status. In the
	 * program's process this is another socket, for reaper_hold_listener().
	 */
	int socket;
	sigset_t old_mask;
	struct sigaction old_child_action;
};

/*
 * Like fork(): gives 0 in the process that is to become the program, 1 in the caller, or a
 * negative errno. @unwanted_fd is closed in the reaper. If @directory is not NULL, the reaper
 * removes it at its end, which comes even if pmufs is killed.
 */
int reaper_fork(struct reaper *reaper, int unwanted_fd, const char *directory);
/*
 * The program's process calls this once, with its seccomp listener or -1. The reaper holds a copy
 * open, so if pmufs is killed, a trapped call waits for the end and does not fail with ENOSYS.
 */
void reaper_hold_listener(struct reaper *reaper, int listener);
/*
 * Passes signals on until the last descendant is gone, and gives the program's wait status. It
 * sets *@is_ending when a signal asks for an end, or has ended the program.
 */
int reaper_wait(struct reaper *reaper, atomic_bool *is_ending);
