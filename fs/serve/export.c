#include "fs/serve/export.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/limits.h"
#include "base/musl.h"
#include "base/text.h"
#include "fs/serve/export_archive.h"
#include "fs/serve/export_stamp.h"
#include "fs/serve/plain_files.h"

/*
 * An export goes through these steps, in a work directory inside the exported one. That one itself
 * stays, since it may be a mount point or somebody's working directory.
 *
 * 1. The tree is written to NEW.
 * 2. The entries of the previous export move to OLD.
 * 3. OLD is renamed to REPLACED. Before this step the export can be undone, and after it finished.
 * 4. The entries of NEW move into place.
 */
#define WORK_TEMPLATE ".pmufs-XXXXXX"
#define WORK_PATTERN ".pmufs-??????"
#define NEW "new"
#define OLD "old"
#define REPLACED "replaced"

static int check_replaceable(const char *path, struct error *err)
{
	const struct where where = { .file = path };
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_BUF struct buf stamp = { 0 };
	struct strings names = { 0 };
	const int r = io_list_directory(path, &arena, &names);

	if (r < 0)
		return error_at(err, where, r, "%s; name a new directory", strerror(-r));
	if (!names.n)
		return 0;
	if (io_read_file(arena_printf(&arena, "%s/" EXPORT_STAMP, path), MAX_FILE_SIZE, &stamp,
			 err) < 0)
		return error_at(
			err, where, -ENOTEMPTY,
			"the directory is not empty, and pmufs did not write it; name a new or empty one");

	AUTO_FREE char *expected = export_stamp_of_path(path);

	if (!streq(buf_text(&stamp), expected))
		return error_at(
			err, where, -ENOTEMPTY,
			"this export holds files that pmufs did not write; remove it, or name a new directory");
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

/* Moves the entries of @from into @to, but for the one called @except. It overwrites nothing. */
static int move_entries(const char *from, const char *to, const char *except)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings names = { 0 };
	const int r = io_list_directory(from, &arena, &names);

	if (r < 0)
		return r;
	VEC_EACH(name, &names) {
		const char *destination = arena_printf(&arena, "%s/%s", to, *name);
		struct stat status;

		if (streq(*name, except))
			continue;
		if (lstat(destination, &status) == 0)
			return -EEXIST;
		if (rename(arena_printf(&arena, "%s/%s", from, *name), destination) < 0)
			return -errno;
	}
	return 0;
}

/* Finishes or undoes the export in @work, from whichever step it has reached, and removes @work. */
static int settle(const char *path, const char *work)
{
	AUTO_FREE char *replaced = xasprintf("%s/" REPLACED, work);
	AUTO_FREE char *kept = xasprintf("%s/%s", work, access(replaced, F_OK) == 0 ? NEW : OLD);
	const int r = move_entries(kept, path, "");

	if (r < 0 && r != -ENOENT)
		return r;
	return io_remove_tree(work);
}

static bool is_real_directory(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* A directory that only has such a name may be the user's. */
static bool is_work_directory(const char *work)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings names = { 0 };

	if (!is_real_directory(work) || io_list_directory(work, &arena, &names) < 0)
		return false;
	VEC_EACH(name, &names) {
		if (!streq(*name, NEW) && !streq(*name, OLD) && !streq(*name, REPLACED))
			return false;
		if (!is_real_directory(arena_printf(&arena, "%s/%s", work, *name)))
			return false;
	}
	return true;
}

/* If this fails, check_replaceable() tells the user of what is left. */
static void settle_killed_exports(const char *path)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings names = { 0 };

	io_list_directory(path, &arena, &names);
	VEC_EACH(name, &names) {
		const char *work = arena_printf(&arena, "%s/%s", path, *name);

		if (fnmatch(WORK_PATTERN, *name, 0) == 0 && is_work_directory(work))
			settle(path, work);
	}
}

/* Steps 1 to 3. */
static int prepare(const struct tree_node *directory, const char *path, const char *work,
		   struct error *err)
{
	AUTO_FREE char *new = xasprintf("%s/" NEW, work);
	AUTO_FREE char *old = xasprintf("%s/" OLD, work);
	AUTO_FREE char *replaced = xasprintf("%s/" REPLACED, work);
	int r;

	if (mkdir(new, S_IRWXU) < 0 || mkdir(old, S_IRWXU) < 0)
		return error_errno(err, "can't write to the directory");
	r = fill(directory, new, err);
	if (r < 0)
		return r;
	r = move_entries(path, old, strrchr(work, '/') + 1);
	if (r == 0 && rename(old, replaced) < 0)
		r = -errno;
	if (r < 0)
		return error_set(err, r, "can't replace the directory's files: %s", strerror(-r));
	return 0;
}

static int export_into(const struct tree_node *directory, const char *path, struct error *err)
{
	AUTO_FREE char *work = xasprintf("%s/" WORK_TEMPLATE, path);

	if (!mkdtemp(work))
		return error_errno(err, "can't write to the directory");

	const int prepared = prepare(directory, path, work, err);
	const int settled = settle(path, work);

	if (prepared == 0 && settled < 0)
		return error_set(err, settled, "can't replace the directory's files: %s",
				 strerror(-settled));
	return prepared;
}

int tree_export(const struct tree_node *directory, const char *path, struct error *err)
{
	if (endswith(path, ".tar") || endswith(path, ".tar.gz") || endswith(path, ".tgz"))
		return tree_export_archive(directory, path, err);

	const bool is_new = mkdir(path, ACCESSPERMS) == 0;

	if (!is_new && errno != EEXIST)
		return error_errno(err, "%s: can't make the directory", path);

	/* With this lock, a work directory that we find is known to be a dead export's. */
	AUTO_FD int lock = open(path, O_DIRECTORY | O_CLOEXEC);

	if (flock(lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
		return error_at(
			err, (struct where){ .file = path }, -EBUSY,
			"another export is writing it; wait for that one, or name a new directory");
	settle_killed_exports(path);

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
