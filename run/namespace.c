#include "run/namespace.h"

#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/io.h"
#include "base/missing.h"
#include "base/text.h"
#include "base/user_namespace.h"

int namespace_enter(struct error *err)
{
	/* Root stays outside a user namespace, in which it would lose its power over the host. */
	if (unshare(CLONE_NEWNS) < 0) {
		const int r = enter_user_namespace(err);

		if (r < 0)
			return r;
	}
	if (mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) < 0)
		return error_errno(err, "can't mount in a private namespace");
	return 0;
}

/* It is not, if it was removed or covered, or lies below a directory that we may not search. */
static bool is_reachable_by_path(const char *working_directory)
{
	struct stat by_path;
	struct stat current;

	return working_directory && stat(working_directory, &by_path) == 0 &&
	       stat(".", &current) == 0 && by_path.st_dev == current.st_dev &&
	       by_path.st_ino == current.st_ino;
}

/*
 * In a user namespace, Linux mounts a new proc or sysfs only if the mount namespace already has
 * one with nothing mounted over its files. So all mounts are copied onto "/", and the program lives
 * in the copy. The originals stay pristine beneath it, where no path or mount table shows them.
 */
int namespace_keep_pristine_mounts(const char *working_directory, struct error *err)
{
	/* Losing the working directory would harm more programs than this helps. */
	if (!is_reachable_by_path(working_directory) || chroot("/") < 0)
		return 0;

	AUTO_FD int copy = (int)syscall(SYS_open_tree, AT_FDCWD, "/",
					OPEN_TREE_CLONE | AT_RECURSIVE | O_CLOEXEC);

	if (copy < 0 ||
	    syscall(SYS_move_mount, copy, "", AT_FDCWD, "/", MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return 0;
	if (fchdir(copy) < 0 || chroot(".") < 0 || chdir(working_directory) < 0)
		return error_errno(err, "can't enter %s in a private namespace", working_directory);
	return 0;
}

int namespace_reenter_directory(const char *working_directory, struct error *err)
{
	if (!working_directory)
		return 0;
	if (!startswith(working_directory, "/sys/") && !startswith(working_directory, "/proc/"))
		return 0;
	if (chdir(working_directory) < 0)
		return error_set(
			err, -ENOENT,
			"the machine has no %s, which is the working directory; start from another",
			working_directory);
	return 0;
}
