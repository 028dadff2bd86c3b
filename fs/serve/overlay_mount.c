#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"
#include "fs/serve/export.h"
#include "fs/serve/overlay.h"

/* Every kernel with perf has this directory, and the machine's own will cover it in the end. */
#define STAGE "/sys/bus/event_source"

enum {
	/* For open_tree() and move_mount(), which older C libraries don't declare. */
	CLONE_TREE = 1,
	WHOLE_TREE = 0x8000,
	FROM_FD = 4,
	STAGE_FLAGS = MS_NOSUID | MS_NODEV | MS_NOEXEC | MS_NOATIME,
};

static int write_setting(const char *path, const char *text, struct error *err)
{
	AUTO_FD int fd = open(path, O_WRONLY | O_CLOEXEC);

	return fd < 0 || io_write_all(fd, text, strlen(text)) < 0
		       ? error_errno(err, "can't write %s", path)
		       : 0;
}

static int enter_user_namespace(struct error *err)
{
	AUTO_FREE char *users = xasprintf("%u %u 1", geteuid(), geteuid());
	AUTO_FREE char *groups = xasprintf("%u %u 1", getegid(), getegid());

	if (unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0)
		return error_errno(err, "can't make a user namespace");
	return write_setting("/proc/self/setgroups", "deny", err) ?:
	       write_setting("/proc/self/uid_map", users, err) ?:
	       write_setting("/proc/self/gid_map", groups, err);
}

int graft_unshare(struct error *err)
{
	const int r = unshare(CLONE_NEWNS) == 0 ? 0 : enter_user_namespace(err);

	if (r == 0 && mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) < 0)
		return error_errno(err, "can't mount in a private namespace");
	return r;
}

int graft_stage_fuse(void)
{
	/* It must be opened in the user namespace that mounts it. */
	AUTO_FD int fd = open("/dev/fuse", O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return -errno;

	AUTO_FREE char *options = xasprintf(
		"fd=%d,rootmode=%o,user_id=%u,group_id=%u,allow_other,default_permissions", fd,
		S_IFDIR, geteuid(), getegid());

	return mount("pmufs", STAGE, "fuse.pmufs", STAGE_FLAGS, options) < 0 ? -errno : TAKE_FD(fd);
}

/* Read-only, since a write to a knob would otherwise seem to work. */
int graft_stage_files(const struct tree *tree, struct error *err)
{
	if (mount("pmufs", STAGE, "tmpfs", STAGE_FLAGS, "mode=755") < 0)
		return error_errno(err, "can't mount a tmpfs on " STAGE);

	AUTO_FD int fd = open(STAGE, O_DIRECTORY | O_CLOEXEC);
	const int r = tree_write(tree->root, fd, err);

	if (r == 0 &&
	    mount(NULL, STAGE, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | STAGE_FLAGS, NULL) < 0)
		return error_errno(err, "can't make the tree read-only");
	return r;
}

/* Mounts what @node's path leads to from @from over what it leads to from @to. */
static int bind_node(const struct tree *tree, const struct tree_node *node, int from, int to,
		     struct error *err)
{
	AUTO_BUF struct buf path = { 0 };

	tree_path(node, tree->root, &path);

	AUTO_FD int copy =
		(int)syscall(SYS_open_tree, from, path.data, CLONE_TREE | WHOLE_TREE | O_CLOEXEC);

	/* A device may have gone from the host since the plan was made. */
	if (copy < 0 ? errno != ENOENT
		     : syscall(SYS_move_mount, copy, "", to, path.data, FROM_FD) < 0)
		return error_errno(err, "can't mount over /%s", path.data);
	return 0;
}

int graft_apply(const struct tree *tree, const struct graft *graft, struct error *err)
{
	AUTO_FD int stage = open(STAGE, O_PATH | O_CLOEXEC);
	AUTO_FD int root = open("/", O_PATH | O_CLOEXEC);
	int r = stage < 0 || root < 0 ? error_errno(err, "can't open " STAGE) : 0;

	VEC_EACH(node, &graft->stand_ins)
		r = r ?: bind_node(tree, *node, root, stage, err);
	VEC_EACH(node, &graft->covers)
		r = r ?: bind_node(tree, *node, stage, root, err);
	return r;
}
