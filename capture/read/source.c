#include "capture/read/source.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/musl.h"

enum {
	MAX_LINKS_FOLLOWED = 16
};

void source_free(struct dump_source *source)
{
	tree_release(&source->tree);
	map_free(&source->loaded);
	close_fd(&source->fd);
}

/* Devices, pipes and sockets are left out, so that none is ever opened. */
static void add_entry(struct dump_source *source, struct tree_node *directory, int fd,
		      const char *name)
{
	char target[PATH_MAX];
	struct stat status;

	if (streq(name, ".") || streq(name, "..") ||
	    fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return;

	enum tree_node_kind kind = TREE_FILE;
	ssize_t length = 0;

	if (S_ISLNK(status.st_mode))
		length = readlinkat(fd, name, target, sizeof(target));
	if (length > 0)
		kind = TREE_LINK;
	else if (S_ISDIR(status.st_mode))
		kind = TREE_DIRECTORY;
	else if (!S_ISREG(status.st_mode))
		return;

	struct tree_node *node = tree_make(source->tree, directory, name, kind);

	if (!node)
		return;
	node->mode = (uint16_t)(status.st_mode & ACCESSPERMS);
	if (kind == TREE_LINK)
		tree_set_data(source->tree, node, target, (size_t)length);
}

static void load_directory(struct dump_source *source, struct tree_node *directory, int fd)
{
	DIR *listing = fdopendir(fd);

	if (!listing) {
		close(fd);
		return;
	}
	for (const struct dirent *entry;
	     source->tree->nodes < MAX_DUMP_ENTRIES && (entry = readdir(listing));)
		add_entry(source, directory, fd, entry->d_name);
	closedir(listing);
}

static void load_file(struct dump_source *source, struct tree_node *file, int fd)
{
	AUTO_BUF struct buf content = { 0 };
	const int r = io_read_fd(fd, dump_size_limit(file->name), &content);

	close(fd);
	if (r < 0)
		file->error = (uint16_t)-r;
	else
		tree_set_data(source->tree, file, content.data, content.size);
}

struct tree_node *source_load(struct dump_source *source, struct tree_node *node)
{
	AUTO_BUF struct buf path = { 0 };

	if (!node || source->fd < 0 || node->kind == TREE_LINK ||
	    !map_add_bytes(&source->loaded, &node->number, sizeof(node->number)))
		return node;
	tree_path(node, source->tree->root, &path);

	const int fd = openat(source->fd, path.size ? path.data : ".",
			      O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		node->error = (uint16_t)errno;
	else if (node->kind == TREE_DIRECTORY)
		load_directory(source, node, fd);
	else
		load_file(source, node, fd);
	return node;
}

static struct tree_node *walk(struct dump_source *source, struct tree_node *at, const char *path,
			      int *links)
{
	AUTO_FREE char *copy = xstrdup(path);
	char *rest = copy;

	for (const char *part; at && (part = strsep(&rest, "/"));) {
		if (!*part || streq(part, "."))
			continue;
		if (streq(part, "..")) {
			if (at == at->parent)
				return NULL;
			at = at->parent;
			continue;
		}
		if (at->kind != TREE_DIRECTORY)
			return NULL;
		at = tree_child(source_load(source, at), part);
		if (at && at->kind == TREE_LINK) {
			if (++*links > MAX_LINKS_FOLLOWED || at->data[0] == '/')
				return NULL;
			at = walk(source, at->parent, at->data, links);
		}
	}
	return at;
}

struct tree_node *source_lookup(struct dump_source *source, struct tree_node *directory,
				const char *path, enum tree_node_kind kind)
{
	int links = 0;
	struct tree_node *node = walk(source, directory, path, &links);

	if (!node || node->kind != kind)
		return NULL;
	return source_load(source, node);
}
