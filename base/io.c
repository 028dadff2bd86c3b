#include "base/io.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/musl.h"
#include "base/text.h"

bool io_is_regular_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

int io_read_fd(int fd, size_t limit, struct buf *out)
{
	for (size_t total = 0;;) {
		char chunk[32 * 1024];
		const ssize_t got = read(fd, chunk, sizeof(chunk));

		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return -errno;
		buf_add(out, chunk, MIN((size_t)got, limit - total));
		total += (size_t)got;
		if (total > limit)
			return -EFBIG;
		if (!got)
			return 0;
	}
}

int io_read_file(const char *path, size_t limit, struct buf *out, struct error *err)
{
	const size_t start = out->size;
	AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	const int r = fd < 0 ? -errno : io_read_fd(fd, limit, out);
	struct where where = { .file = path };

	/* The file itself may fail with that errno too. */
	if (r == -EFBIG && out->size - start == limit) {
		where.line = 1 + (unsigned int)text_count(out->data + start, limit, '\n');
		return error_at(err, where, r, "the file grows past the limit of %zu MiB",
				limit >> 20);
	}
	if (r < 0)
		return error_at(err, where, r, "%s", strerror(-r));
	return 0;
}

int io_read_plain_file(const char *path, size_t limit, struct buf *out, struct error *err)
{
	struct stat status;
	const bool exists = stat(path, &status) == 0;

	if (exists && !S_ISREG(status.st_mode))
		return error_at(err, ((struct where){ .file = path }), -EINVAL,
				"not a regular file");

	/* The kernel's own files claim to be empty, and some, such as its log, block a reader. */
	if (exists && !status.st_size) {
		buf_puts(out, "");
		return 0;
	}
	return io_read_file(path, limit, out, err);
}

bool io_read_number(const char *path, uint64_t *ret)
{
	const size_t longest = 64;
	AUTO_BUF struct buf text = { 0 };
	struct error ignored;

	return io_read_file(path, longest, &text, &ignored) == 0 && text.size > 0 &&
	       parse_u64(text_trim(text.data), ret);
}

int io_write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		const ssize_t wrote = write(fd, (const char *)data + done, size - done);

		if (wrote < 0 && errno != EINTR)
			return -errno;
		done += (size_t)MAX(wrote, 0);
	}
	return 0;
}

/* A file with no name goes with the process, even if that is killed. Not every system has them. */
static int open_unnamed(const char *path, mode_t mode)
{
	AUTO_FREE char *copy = xstrdup(path);

	if (access("/proc/self/fd", X_OK) < 0)
		return -1;
	return open(dirname(copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
}

static int link_unnamed(int fd, const char *path)
{
	AUTO_FREE char *source = xasprintf("/proc/self/fd/%d", fd);

	return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

int output_open(struct output *output, const char *path, struct error *err)
{
	struct stat old;
	const bool exists = stat(path, &old) == 0;

	if (exists && !S_ISREG(old.st_mode)) {
		output->path = xstrdup(path);
		output->fd = open(path, O_WRONLY | O_CLOEXEC);
		if (output->fd < 0)
			return error_errno(err, "can't write %s", path);
		return 0;
	}

	/* A link keeps pointing at the file that is replaced. */
	output->path = realpath(path, NULL);
	if (!output->path)
		output->path = xstrdup(path);
	output->temporary = xasprintf("%s.%d~", output->path, getpid());

	const mode_t mode = exists ? old.st_mode & ACCESSPERMS : DEFFILEMODE;

	output->fd = open_unnamed(output->path, mode);
	output->is_unnamed = output->fd >= 0;
	if (!output->is_unnamed)
		output->fd = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (output->fd >= 0)
		return 0;

	const int r = error_errno(err, "can't write %s", path);

	free(TAKE(output->temporary));
	return r;
}

int output_commit(struct output *output, struct error *err)
{
	if (output->is_unnamed && link_unnamed(output->fd, output->temporary) < 0)
		return error_errno(err, "can't write %s", output->path);
	if (close(TAKE_FD(output->fd)) < 0 ||
	    (output->temporary && rename(output->temporary, output->path) < 0))
		return error_errno(err, "can't write %s", output->path);
	free(TAKE(output->temporary));
	return 0;
}

void output_discard(struct output *output)
{
	close_fd(&output->fd);
	if (output->temporary)
		unlink(output->temporary);
	free(TAKE(output->temporary));
	free(TAKE(output->path));
}

int io_replace_file(const char *path, const void *data, size_t size, struct error *err)
{
	AUTO_OUTPUT struct output output = OUTPUT_NONE;
	const int r = output_open(&output, path, err);

	if (r < 0)
		return r;
	if (io_write_all(output.fd, data, size) < 0)
		return error_errno(err, "can't write %s", path);
	return output_commit(&output, err);
}

int io_list_directory(const char *path, struct arena *arena, struct strings *names)
{
	DIR *directory = opendir(path);

	if (!directory)
		return -errno;
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
			ARENA_PUSH(arena, names, arena_strdup(arena, entry->d_name));
	closedir(directory);
	VEC_SORT(names, text_compare_naturally);
	return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status;
	(void)kind;
	(void)walk;
	return remove(path);
}

int io_remove_tree(const char *path)
{
	if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) != 0)
		return -errno;
	return 0;
}
