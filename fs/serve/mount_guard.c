#include "fs/serve/mount_guard.h"

#include <sys/mount.h>
#include <sys/statfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "base/musl.h"

static bool has_dead_mount(const char *directory)
{
	struct statfs status;

	return statfs(directory, &status) < 0 && (errno == ENOTCONN || errno == ECONNABORTED);
}

static void guard_directory(const char *directory, int pipe)
{
	char byte;

	setsid();
	dup2(pipe, STDIN_FILENO);
	closefrom(STDOUT_FILENO);
	if (read(STDIN_FILENO, &byte, 1) != 0 || !has_dead_mount(directory))
		return;
	if (umount2(directory, UMOUNT_NOFOLLOW | MNT_DETACH) < 0)
		execlp("fusermount3", "fusermount3", "-uzq", "--", directory, NULL);
}

int mount_guard_start(struct mount_guard *guard, const char *directory)
{
	int ends[2];

	/* fusermount3 inherits the pipe, so it does not end while that may still be mounting. */
	if (pipe(ends) < 0)
		return -errno;

	AUTO_FD int reading_end = ends[0];
	AUTO_FD int writing_end = ends[1];

	guard->pid = fork();
	if (guard->pid < 0)
		return -errno;
	if (guard->pid == 0) {
		guard_directory(directory, reading_end);
		_exit(EXIT_SUCCESS);
	}
	guard->pipe = TAKE_FD(writing_end);
	return 0;
}

void mount_guard_stop(struct mount_guard *guard)
{
	if (io_write_all(guard->pipe, "", 1) == 0)
		waitpid(guard->pid, NULL, 0);
	close_fd(&guard->pipe);
}
