#include "fs/serve/unmount.h"

#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"
#include "fs/serve/mount_point.h"
#include "fs/serve/status_files.h"

enum {
	EXIT_WAIT_MS = 2000
};

/* A pidfd for the mount's server, or -1. */
static int open_server(const char *directory)
{
	AUTO_FREE char *path = xasprintf("%s/" STATUS_PID_FILE, directory);
	AUTO_BUF struct buf text = { 0 };
	struct error ignored;
	uint64_t pid;

	if (io_read_file(path, MAX_FILE_SIZE, &text, &ignored) < 0 ||
	    !parse_u64(text_trim(text.data), &pid))
		return -1;
	return (int)syscall(SYS_pidfd_open, (pid_t)pid, 0);
}

static int unmount_as_user(char *directory, const char *dir, struct error *err)
{
	char *const words[] = { (char *)"fusermount3", (char *)"-u", (char *)"--", directory,
				NULL };
	AUTO_FD int messages = memfd_create("messages", MFD_CLOEXEC);
	posix_spawn_file_actions_t actions;
	char message[256] = { 0 };
	int status = 1;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);

	const int cause = posix_spawnp(&child, words[0], &actions, NULL, words, environ);

	posix_spawn_file_actions_destroy(&actions);
	if (cause)
		return error_set(err, -cause, "%s: can't run fusermount3: %s", dir,
				 strerror(cause));
	waitpid(child, &status, 0);
	if (status == 0)
		return 0;

	error_write(err, (struct where){ 0 }, "%s: can't unmount", dir);
	if (pread(messages, message, sizeof(message) - 1, 0) > 0)
		error_append(err, ": %s", text_trim(message));
	if (access("/etc/mtab", F_OK) < 0)
		error_append(err, "; as root, ln -s /proc/self/mounts /etc/mtab");
	return -EIO;
}

static int unmount(char *directory, const char *dir, struct error *err)
{
	if (umount2(directory, UMOUNT_NOFOLLOW) == 0)
		return 0;

	const int cause = errno;

	if (cause == EPERM)
		return unmount_as_user(directory, dir, err);
	error_write(err, (struct where){ .file = dir }, "can't unmount: %s", strerror(cause));
	if (cause == EBUSY)
		error_append(err, "; leave the directory and close its files");
	return -cause;
}

int mount_stop(const char *dir, struct error *err)
{
	const struct where where = { .file = dir };
	AUTO_FREE char *directory = mount_point_resolve(dir);

	if (!directory)
		return error_at(err, where, -ENOENT, "%s", strerror(errno));
	if (mount_point_use(directory) != MOUNT_POINT_MACHINE)
		return error_at(err, where, -EINVAL, "no machine is mounted there");

	AUTO_FD int server = open_server(directory);
	const int r = unmount(directory, dir, err);

	if (r == 0 && server >= 0)
		poll(&(struct pollfd){ .fd = server, .events = POLLIN }, 1, EXIT_WAIT_MS);
	return r;
}
