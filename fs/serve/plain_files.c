#include "fs/serve/plain_files.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"

mode_t plain_file_mode(const struct tree_node *node)
{
	if (node->kind == TREE_DIRECTORY)
		return node->mode | S_IRWXU;
	return node->mode | S_IRUSR;
}

/* Makes a file or directory, and gives its descriptor or -1. */
static int create(const struct tree_node *node, int parent)
{
	const int flags = O_NOFOLLOW | O_CLOEXEC;

	if (node->kind == TREE_FILE)
		return openat(parent, node->name, flags | O_WRONLY | O_CREAT | O_EXCL, S_IRUSR);
	if (mkdirat(parent, node->name, S_IRWXU) < 0)
		return -1;
	return openat(parent, node->name, flags | O_DIRECTORY);
}

static int write_node(const struct tree_node *node, int parent)
{
	if (node->kind == TREE_LINK) {
		if (symlinkat(node->data, parent, node->name) < 0)
			return -errno;
		return 0;
	}

	AUTO_FD int fd = create(node, parent);
	int r;

	if (fd < 0)
		return -errno;
	r = io_write_all(fd, node->data, node->size);
	if (r < 0)
		return r;
	TREE_EACH(child, node) {
		r = write_node(child, fd);
		if (r < 0)
			return r;
	}
	if (fchmod(fd, plain_file_mode(node)) < 0 || close(TAKE_FD(fd)) < 0)
		return -errno;
	return 0;
}

int tree_write(const struct tree_node *directory, int fd, struct error *err)
{
	TREE_EACH(child, directory) {
		const int r = write_node(child, fd);

		if (r < 0)
			return error_set(err, r, "can't write %s: %s", child->name, strerror(-r));
	}
	return 0;
}
