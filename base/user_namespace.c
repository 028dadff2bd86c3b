#include "base/user_namespace.h"

#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"

static int write_setting(const char *path, const char *text, struct error *err)
{
	AUTO_FD int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0 || io_write_all(fd, text, strlen(text)) < 0)
		return error_errno(err, "can't write %s", path);
	return 0;
}

int enter_user_namespace(struct error *err)
{
	AUTO_FREE char *users = xasprintf("%u %u 1", geteuid(), geteuid());
	AUTO_FREE char *groups = xasprintf("%u %u 1", getegid(), getegid());
	int r;

	if (unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0)
		return error_errno(err, "can't make a user namespace");
	r = write_setting("/proc/self/setgroups", "deny", err);
	if (r < 0)
		return r;
	r = write_setting("/proc/self/uid_map", users, err);
	if (r < 0)
		return r;
	return write_setting("/proc/self/gid_map", groups, err);
}
