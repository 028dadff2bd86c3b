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

DEFINE_VEC(fd_list, int);

static void close_fd_list(struct fd_list *list)
{
	VEC_EACH(fd, list)
		close_fd(fd);
	free(list->at);
}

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

	tree_fill_all(tree, tree->root);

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

/* Opens the host's directory of each mount point, while no cover hides it yet. */
static int open_host_directories(const struct tree *tree, const struct overlay_plan *plan, int root,
				 struct fd_list *ret, struct error *err)
{
	const struct tree_node *directory = NULL;

	VEC_EACH(node, &plan->mount_points) {
		AUTO_BUF struct buf path = { 0 };

		if ((*node)->parent == directory)
			continue;
		directory = (*node)->parent;
		tree_path(directory, tree->root, &path);
		if (*VEC_PUSH(ret, openat(root, path.data, O_PATH | O_CLOEXEC)) < 0)
			return error_errno(err, "can't open /%s", path.data);
	}
	return 0;
}

static int mount_covers(const struct tree *tree, const struct overlay_plan *plan, int stage,
			int root, struct error *err)
{
	VEC_EACH(node, &plan->covers) {
		AUTO_BUF struct buf path = { 0 };

		tree_path(*node, tree->root, &path);

		const int r =
			check_mounted(bind_path(stage, path.data, root, path.data), path.data, err);

		if (r < 0)
			return r;
	}
	return 0;
}

static int mount_host_entries(const struct tree *tree, const struct overlay_plan *plan,
			      const struct fd_list *host_directories, int root, struct error *err)
{
	size_t i = 0;

	VEC_EACH(host_directory, host_directories) {
		const struct tree_node *directory = plan->mount_points.at[i]->parent;

		for (; i < plan->mount_points.n && plan->mount_points.at[i]->parent == directory;
		     i++) {
			const struct tree_node *node = plan->mount_points.at[i];
			AUTO_BUF struct buf path = { 0 };

			tree_path(node, tree->root, &path);

			const int r = bind_path(*host_directory, node->name, root, path.data);

			if (check_mounted(r, path.data, err) < 0)
				return r;
		}
	}
	return 0;
}

static int mount_patches(const struct tree *tree, const struct overlay_plan *plan, int stage,
			 struct error *err)
{
	VEC_EACH(patch, &plan->patches) {
		const int r = check_mounted(apply_patch(tree, patch, stage), patch->path + 1, err);

		if (r < 0)
			return r;
	}
	return 0;
}

int overlay_apply(const struct tree *tree, const struct overlay_plan *plan, struct error *err)
{
	AUTO(close_fd_list) struct fd_list host_directories = { 0 };
	AUTO_FD int stage = open(STAGE, O_PATH | O_CLOEXEC);
	AUTO_FD int root = open("/", O_PATH | O_CLOEXEC);
	int r;

	if (stage < 0 || root < 0)
		return error_errno(err, "can't open " STAGE);
	r = open_host_directories(tree, plan, root, &host_directories, err);
	if (r < 0)
		return r;
	/* In the other order, each cover would bring along a copy of every mount below it. */
	r = mount_covers(tree, plan, stage, root, err);
	if (r < 0)
		return r;
	r = mount_host_entries(tree, plan, &host_directories, root, err);
	if (r < 0)
		return r;
	return mount_patches(tree, plan, stage, err);
}
