#include "fs/serve/tree_copy.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "fs/serve/plain_files.h"

/* It lies beside "sys", where no program looks. */
#define NEW_CONTENT "new"

int tree_copy_start(struct tree_copy *copy, const struct tree *tree, struct error *err)
{
	const char *temporary = getenv("TMPDIR");

	if (!temporary || !*temporary)
		temporary = "/tmp";

	AUTO_FREE char *parent = realpath(temporary, NULL);
	AUTO_FREE char *directory = parent ? xasprintf("%s/pmufs-XXXXXX", parent) : NULL;

	if (!directory || !mkdtemp(directory)) {
		const int r = error_errno(
			err, "can't make a directory for the machine's files in %s", temporary);

		error_append(err, "; set TMPDIR to one that this user can write to");
		return r;
	}
	/* The program may change its user, and /sys is open to all. */
	chmod(directory, S_IRWXU | S_IXGRP | S_IXOTH);
	*copy = (struct tree_copy){ .tree = tree, .directory = TAKE(directory) };
	copy->fd = open(copy->directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (copy->fd < 0)
		return error_errno(err, "can't open %s", copy->directory);
	return 0;
}

void tree_copy_end(struct tree_copy *copy)
{
	if (!copy->directory)
		return;
	close_fd(&copy->fd);
	io_remove_tree(copy->directory);
	free(TAKE(copy->directory));
	map_free(&copy->written);
}

static int write_file(const struct tree_copy *copy, const char *path, mode_t mode, const void *data,
		      size_t size)
{
	AUTO_FD int fd =
		openat(copy->fd, path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);

	if (fd < 0 || fchmod(fd, mode) < 0)
		return -errno;
	return io_write_all(fd, data, size);
}

static int create(const struct tree_copy *copy, const struct tree_node *node)
{
	const mode_t mode = plain_file_mode(node);
	AUTO_BUF struct buf path = { 0 };

	tree_path(node, copy->tree->root, &path);
	if (node->kind == TREE_FILE)
		return write_file(copy, path.data, mode, node->data, node->size);
	if (node->kind == TREE_LINK)
		return symlinkat(node->data, copy->fd, path.data) < 0 ? -errno : 0;
	if (mkdirat(copy->fd, path.data, mode) < 0 || fchmodat(copy->fd, path.data, mode, 0) < 0)
		return -errno;
	return 0;
}

static int write_node(struct tree_copy *copy, struct tree_node *node)
{
	if (node == copy->tree->root ||
	    map_get_bytes(&copy->written, &node->number, sizeof(node->number)))
		return 0;

	if (node->kind == TREE_FILE)
		tree_fill(copy->tree, node);

	int r = write_node(copy, node->parent);

	if (r == 0)
		r = create(copy, node);
	if (r == 0)
		map_put_bytes(&copy->written, &node->number, sizeof(node->number), node);
	return r;
}

int tree_copy_find(struct tree_copy *copy, struct tree_node *node, struct buf *out)
{
	buf_printf(out, "%s/", copy->directory);
	tree_path(node, copy->tree->root, out);
	return write_node(copy, node);
}

/* A new file takes the old one's place, since another task may be reading that. */
int tree_copy_regenerate(const struct tree_copy *copy, const struct tree_node *file)
{
	AUTO_BUF struct buf content = { 0 };
	AUTO_BUF struct buf path = { 0 };
	int r = tree_generate(copy->tree, file, &content);

	if (r < 0)
		return r;
	r = write_file(copy, NEW_CONTENT, plain_file_mode(file), content.data, content.size);
	if (r < 0)
		return r;
	tree_path(file, copy->tree->root, &path);
	if (renameat(copy->fd, NEW_CONTENT, copy->fd, path.data) < 0)
		return -errno;
	return 0;
}
