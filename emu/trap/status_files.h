/*
 * Showing the machine's CPUs and nodes in tasks' /proc/PID/status. A helper enters the program's
 * namespaces, mounts a file over each such status, and serves them. It starts when first needed.
 *
 * Threads may call these functions at once, but not with the emulator's lock held.
 */
#pragma once

#include "base/fd_message.h"
#include "emu/trap/status_fs.h"

/* In the program's process: appends its user namespace and its mount namespace. */
void status_files_open_namespaces(struct message_fds *fds);

/* It takes over those two @namespaces. Without them, it covers no file. */
struct status_files *status_files_new(const struct message_fds *namespaces);
void status_files_free(struct status_files *files);

/*
 * Covers the status of a thread of @process, and waits until that is done. Without FUSE, that works
 * only for a file that @is_read_at_once, and only for that one read.
 */
int status_files_cover(struct status_files *files, pid_t task, pid_t process,
		       const struct allowed_sets *allowed, bool is_read_at_once);
/* Any later read of a covered file shows @allowed. */
void status_files_update(struct status_files *files, pid_t task,
			 const struct allowed_sets *allowed);
