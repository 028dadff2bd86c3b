#include "fs/serve/overlay_mount.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/missing.h"
#include "fs/serve/plain_files.h"

/* Every kernel with perf has this directory, and the machine's own will cover it in the end. */
#define STAGE "/sys/bus/event_source"

enum {
	STAGE_FLAGS = MS_NOSUID | MS_NODEV | MS_NOEXEC | MS_NOATIME,
};

int overlay_stage_fuse(void)
{
	/* It must be opened in the user namespace that mounts it. */
	AUTO_FD int fd = open("/dev/fuse", O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return -errno;

	AUTO_FREE char *options = xasprintf(
		"fd=%d,rootmode=%o,user_id=%u,group_id=%u,allow_other,default_permissions", fd,
		S_IFDIR, geteuid(), getegid());

	if (mount("pmufs", STAGE, "fuse.pmufs", STAGE_FLAGS, options) < 0)
		return -errno;
	return TAKE_FD(fd);
}

int overlay_stage_files(const struct tree *tree, struct error *err)
{
	if (mount("pmufs", STAGE, "tmpfs", STAGE_FLAGS, "mode=755") < 0)
		return error_errno(err, "can't mount a tmpfs on " STAGE);

	AUTO_FD int fd = open(STAGE, O_DIRECTORY | O_CLOEXEC);
	const int r = tree_write(tree->root, fd, err);

	if (r < 0)
		return r;
	/* A write to a knob would otherwise seem to work. */
	if (mount(NULL, STAGE, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | STAGE_FLAGS, NULL) < 0)
		return error_errno(err, "can't make the tree read-only");
	return 0;
}

/* Mounts what @source leads to from the directory @from over what @target leads to from @to. */
static int bind_path(int from, const char *source, int to, const char *target)
{
	AUTO_FD int copy = (int)syscall(SYS_open_tree, from, source,
					OPEN_TREE_CLONE | AT_RECURSIVE | O_CLOEXEC);

	if (copy < 0 || syscall(SYS_move_mount, copy, "", to, target, MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return -errno;
	return 0;
}

/* A device may have gone from the host since the plan was made, which is no failure. */
static int check_mounted(int result, const char *path, struct error *err)
{
	if (result == 0 || result == -ENOENT)
		return 0;
	return error_set(err, result, "can't mount over /%s: %s", path, strerror(-result));
}

static int bind_node(const struct tree *tree, const struct tree_node *node, int from, int to,
		     struct error *err)
{
	AUTO_BUF struct buf path = { 0 };

	tree_path(node, tree->root, &path);
	return check_mounted(bind_path(from, path.data, to, path.data), path.data, err);
}

static int bind_restricted(const char *source, const char *target)
{
	const unsigned long restrictions = MS_RDONLY | MS_NODEV | MS_NOSUID | MS_NOEXEC;
	const int r = bind_path(AT_FDCWD, source, AT_FDCWD, target);

	if (r < 0)
		return r;
	if (mount(NULL, target, NULL, MS_REMOUNT | MS_BIND | restrictions, NULL) < 0)
		return -errno;
	return 0;
}

static int apply_patch(const struct tree *tree, const struct overlay_patch *patch, int stage)
{
	AUTO_BUF struct buf source = { 0 };

	switch (patch->kind) {
	case PATCH_READ_ONLY:
		return bind_restricted(patch->path, patch->path);
	case PATCH_DENY:
		/* A device can't be opened on a mount that allows none. */
		return bind_restricted("/dev/null", patch->path);
	default:
		tree_path(patch->replacement, tree->root, &source);
		return bind_path(stage, source.data, AT_FDCWD, patch->path);
	}
}

static int bind_nodes(const struct tree *tree, const struct tree_nodes *nodes, int from, int to,
		      struct error *err)
{
	VEC_EACH(node, nodes) {
		const int r = bind_node(tree, *node, from, to, err);

		if (r < 0)
			return r;
	}
	return 0;
}

int overlay_apply(const struct tree *tree, const struct overlay_plan *plan, struct error *err)
{
	AUTO_FD int stage = open(STAGE, O_PATH | O_CLOEXEC);
	AUTO_FD int root = open("/", O_PATH | O_CLOEXEC);

	if (stage < 0 || root < 0)
		return error_errno(err, "can't open " STAGE);

	int r = bind_nodes(tree, &plan->stand_ins, root, stage, err);

	if (r < 0)
		return r;
	r = bind_nodes(tree, &plan->covers, stage, root, err);
	if (r < 0)
		return r;
	VEC_EACH(patch, &plan->patches) {
		r = check_mounted(apply_patch(tree, patch, stage), patch->path + 1, err);
		if (r < 0)
			return r;
	}
	return 0;
}
