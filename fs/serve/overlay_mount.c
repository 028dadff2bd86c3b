#include "fs/serve/overlay_mount.h"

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

/* Mounts what @node's path leads to from @from over what it leads to from @to. */
static int bind_node(const struct tree *tree, const struct tree_node *node, int from, int to,
		     struct error *err)
{
	AUTO_BUF struct buf path = { 0 };

	tree_path(node, tree->root, &path);

	AUTO_FD int copy = (int)syscall(SYS_open_tree, from, path.data,
					OPEN_TREE_CLONE | AT_RECURSIVE | O_CLOEXEC);

	/* A device may have gone from the host since the plan was made. */
	if (copy < 0 && errno == ENOENT)
		return 0;
	if (copy < 0 ||
	    syscall(SYS_move_mount, copy, "", to, path.data, MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return error_errno(err, "can't mount over /%s", path.data);
	return 0;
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

	const int r = bind_nodes(tree, &plan->stand_ins, root, stage, err);

	if (r < 0)
		return r;
	return bind_nodes(tree, &plan->covers, stage, root, err);
}
