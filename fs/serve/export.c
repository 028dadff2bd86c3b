#include "fs/serve/export.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/limits.h"
#include "base/text.h"
#include "fs/serve/export_archive.h"
#include "fs/serve/export_stamp.h"
#include "fs/serve/plain_files.h"

static int check_replaceable(const char *path, struct error *err)
{
	const struct where where = { .file = path };
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_BUF struct buf stamp = { 0 };
	struct strings names = { 0 };
	const int r = io_list_directory(path, &arena, &names);

	if (r < 0)
		return error_at(err, where, r, "%s; name a new folder", strerror(-r));
	if (!names.n)
		return 0;
	if (io_read_file(arena_printf(&arena, "%s/" EXPORT_STAMP, path), MAX_FILE_SIZE, &stamp,
			 err) < 0)
		return error_at(
			err, where, -ENOTEMPTY,
			"the folder is not empty, and pmufs did not write it; name a new or empty one");

	AUTO_FREE char *expected = export_stamp_of_path(path);

	if (!streq(buf_text(&stamp), expected))
		return error_at(
			err, where, -ENOTEMPTY,
			"this export holds files that pmufs did not write; remove it, or name a new folder");
	return 0;
}

static int fill(const struct tree_node *directory, const char *path, struct error *err)
{
	AUTO_FD int fd = open(path, O_DIRECTORY | O_CLOEXEC);
	AUTO_FREE char *stamp = xasprintf("%s/" EXPORT_STAMP, path);
	AUTO_FREE char *text = export_stamp_of_tree(directory);
	const int r = tree_write(directory, fd, err);

	if (r < 0)
		return r;
	return io_replace_file(stamp, text, strlen(text), err);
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
	int r;

	if (mkdir(fresh, S_IRWXU) < 0 || mkdir(stale, S_IRWXU) < 0)
		r = error_errno(err, "can't write to the folder");
	else
		r = fill(directory, fresh, err);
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
	if (r == 0)
		return 0;
	if (is_new)
		rmdir(path);
	return error_set(err, r, "%s: %s", path, err->text);
}
