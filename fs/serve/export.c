#include "fs/serve/export.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"

/* Holds a digest of the rest, by which a later export knows that it may replace the directory. */
#define STAMP ".pmufs-export"

mode_t export_mode(const struct tree_node *node)
{
	return node->mode | (node->kind == TREE_DIRECTORY ? S_IRWXU : S_IRUSR);
}

static int write_node(const struct tree_node *node, int parent)
{
	if (node->kind == TREE_LINK)
		return symlinkat(node->data, parent, node->name) < 0 ? -errno : 0;
	if (node->kind == TREE_DIRECTORY && mkdirat(parent, node->name, S_IRWXU) < 0)
		return -errno;

	const int flags = node->kind == TREE_DIRECTORY ? O_DIRECTORY : O_WRONLY | O_CREAT | O_EXCL;
	AUTO_FD int fd = openat(parent, node->name, flags | O_NOFOLLOW | O_CLOEXEC, S_IRUSR);
	int r = fd < 0 ? -errno : io_write_all(fd, node->data, node->size);

	TREE_EACH(child, node)
		r = r ?: write_node(child, fd);
	return r == 0 && (fchmod(fd, export_mode(node)) < 0 || close(TAKE_FD(fd)) < 0) ? -errno : r;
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

static uint64_t digest_entry(const char *name, enum tree_node_kind kind, uint64_t content)
{
	const uint64_t parts[] = { text_hash(name, strlen(name)), kind, content };

	return text_hash(parts, sizeof(parts));
}

static uint64_t digest_tree(const struct tree_node *directory)
{
	uint64_t sum = 0;

	TREE_EACH(child, directory)
		sum += digest_entry(child->name, child->kind,
				    child->kind == TREE_DIRECTORY
					    ? digest_tree(child)
					    : text_hash(child->data, child->size));
	return sum;
}

/* What can't be read only spoils the sum, which is the safe outcome. */
static uint64_t digest_directory(const char *directory, int depth)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings names = { 0 };
	uint64_t sum =
		depth > 2 * MAX_PATH_DEPTH || io_list_directory(directory, &arena, &names) < 0;

	VEC_EACH(name, &names) {
		const char *path = arena_printf(&arena, "%s/%s", directory, *name);
		AUTO_BUF struct buf content = { 0 };
		char target[PATH_MAX];
		const ssize_t length = readlink(path, target, sizeof(target));
		struct stat status = { 0 };
		struct error ignored;

		lstat(path, &status);
		if (length >= 0)
			sum += digest_entry(*name, TREE_LINK, text_hash(target, (size_t)length));
		else if (S_ISDIR(status.st_mode))
			sum += digest_entry(*name, TREE_DIRECTORY,
					    digest_directory(path, depth + 1));
		else if (!S_ISREG(status.st_mode) ||
			 io_read_file(path, MAX_PROFILE_SIZE, &content, &ignored) < 0)
			sum++;
		else if (depth || !streq(*name, STAMP))
			sum += digest_entry(*name, TREE_FILE,
					    text_hash(content.data, content.size));
	}
	return sum;
}

static char *stamp_text(uint64_t digest)
{
	return xasprintf("pmufs export %016" PRIx64 "\n", digest);
}

static int check_replaceable(const char *path, struct error *err)
{
	const struct where where = { path, 0 };
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_BUF struct buf stamp = { 0 };
	struct strings names = { 0 };
	const int r = io_list_directory(path, &arena, &names);

	if (r < 0)
		return error_at(err, where, r, "%s; name a new folder", strerror(-r));
	if (!names.n)
		return 0;
	if (io_read_file(arena_printf(&arena, "%s/" STAMP, path), MAX_FILE_SIZE, &stamp, err) < 0)
		return error_at(
			err, where, -ENOTEMPTY,
			"the folder is not empty, and pmufs did not write it; name a new or empty one");

	AUTO_FREE char *expected = stamp_text(digest_directory(path, 0));

	if (!streq(buf_text(&stamp), expected))
		return error_at(
			err, where, -ENOTEMPTY,
			"this export holds files that pmufs did not write; remove it, or name a new folder");
	return 0;
}

static int fill(const struct tree_node *directory, const char *path, struct error *err)
{
	AUTO_FD int fd = open(path, O_DIRECTORY | O_CLOEXEC);
	AUTO_FREE char *stamp = xasprintf("%s/" STAMP, path);
	AUTO_FREE char *text = stamp_text(digest_tree(directory));

	return tree_write(directory, fd, err) ?: io_replace_file(stamp, text, strlen(text), err);
}

/* Moves the entries of @from into @to, but for the one called @except. */
static int move_entries(const char *from, const char *to, const char *except)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings names = { 0 };
	int r = io_list_directory(from, &arena, &names);

	VEC_EACH(name, &names)
		if (r == 0 && !streq(*name, except) &&
		    rename(arena_printf(&arena, "%s/%s", from, *name),
			   arena_printf(&arena, "%s/%s", to, *name)) < 0)
			r = -errno;
	return r;
}

/*
 * The directory itself stays, since it may be a mount point or somebody's working directory. The
 * new tree is built inside it, and only then changes places with the old one.
 */
static int export_into(const struct tree_node *directory, const char *path, struct error *err)
{
	AUTO_FREE char *work = xasprintf("%s/.pmufs-XXXXXX", path);

	if (!mkdtemp(work))
		return error_errno(err, "can't write to the folder");

	AUTO_FREE char *fresh = xasprintf("%s/new", work);
	AUTO_FREE char *stale = xasprintf("%s/old", work);
	const char *own_name = strrchr(work, '/') + 1;
	int r = mkdir(fresh, S_IRWXU) < 0 || mkdir(stale, S_IRWXU) < 0
			? error_errno(err, "can't write to the folder")
			: fill(directory, fresh, err);

	if (r == 0 &&
	    (move_entries(path, stale, own_name) < 0 || move_entries(fresh, path, "") < 0)) {
		r = error_errno(err, "can't replace the folder's files");
		move_entries(stale, path, "");
	}
	io_remove_tree(work);
	return r;
}

int tree_export(const struct tree_node *directory, const char *path, struct error *err)
{
	if (endswith(path, ".tar") || endswith(path, ".tar.gz") || endswith(path, ".tgz"))
		return tree_export_archive(directory, path, err);

	const bool is_new = mkdir(path, ACCESSPERMS) == 0;

	if (!is_new && errno != EEXIST)
		return error_errno(err, "%s: can't make the folder", path);

	int r = check_replaceable(path, err);

	if (r < 0)
		return r;
	r = export_into(directory, path, err);
	if (r < 0 && is_new)
		rmdir(path);
	return r < 0 ? error_set(err, r, "%s: %s", path, err->text) : 0;
}
