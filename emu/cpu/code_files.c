#include "emu/cpu/code_files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/stat.h>

#include "base/map.h"

/* Each write to a file moves its ctime, even if the mtime is put back. */
struct file_version {
	uint64_t device;
	uint64_t inode;
	int64_t size;
	int64_t seconds;
	int64_t nanoseconds;
	uint64_t goal;
};

struct known_file {
	struct file_version version;
	struct code_file scan;
};

struct code_files {
	pthread_mutex_t lock; /* It is not held during a scan, which may wait for the program. */
	struct map by_version;
	VEC(struct known_file *) all;
};

struct code_files *code_files_new(void)
{
	struct code_files *files = xcalloc(1, sizeof(*files));

	pthread_mutex_init(&files->lock, NULL);
	return files;
}

void code_files_free(struct code_files *files)
{
	VEC_EACH(known, &files->all) {
		code_file_free(&(*known)->scan);
		free(*known);
	}
	free(files->all.at);
	map_free(&files->by_version);
	free(files);
}

static struct file_version version_of(const struct stat *status, enum scan_goal goal)
{
	return (struct file_version){ status->st_dev,          status->st_ino,
				      status->st_size,         status->st_ctim.tv_sec,
				      status->st_ctim.tv_nsec, goal };
}

static const struct code_file *scan(struct code_files *files, enum scan_goal goal, const char *path)
{
	AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	AUTO_FREE struct known_file *known = xcalloc(1, sizeof(*known));
	const struct code_file *result = &known->scan;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || code_file_scan(fd, goal, &known->scan) < 0)
		return NULL;
	known->version = version_of(&status, goal);
	pthread_mutex_lock(&files->lock);
	map_put_bytes(&files->by_version, &known->version, sizeof(known->version), known);
	VEC_PUSH(&files->all, TAKE(known));
	pthread_mutex_unlock(&files->lock);
	return result;
}

/* An @inode of 0 stands for any. */
static const struct code_file *get(struct code_files *files, enum scan_goal goal, const char *path,
				   ino_t inode)
{
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
	    (inode && status.st_ino != inode))
		return NULL;

	const struct file_version version = version_of(&status, goal);

	pthread_mutex_lock(&files->lock);

	const struct known_file *known =
		map_get_bytes(&files->by_version, &version, sizeof(version));

	pthread_mutex_unlock(&files->lock);
	return known ? &known->scan : scan(files, goal, path);
}

static PRINTF_LIKE(4, 5) const
	struct code_file *get_printf(struct code_files *files, enum scan_goal goal, ino_t inode,
				     const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *path = xvasprintf(format, args);
	va_end(args);
	return get(files, goal, path, inode);
}

/*
 * The path may be one of the process's own mount namespace, or lead nowhere any more. The last way
 * always works, but only for root.
 */
const struct code_file *code_files_of_mapping(struct code_files *files, pid_t thread,
					      const struct memory_mapping *mapping,
					      enum scan_goal goal)
{
	const struct code_file *file = get(files, goal, mapping->path, mapping->inode);

	if (!file)
		file = get_printf(files, goal, mapping->inode, "/proc/%d/root%s", thread,
				  mapping->path);
	if (!file)
		file = get_printf(files, goal, mapping->inode, "/proc/%d/exe", thread);
	if (!file)
		file = get_printf(files, goal, 0, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, thread,
				  mapping->range.start, mapping->range.end);
	return file;
}

const struct code_file *code_files_of_fd(struct code_files *files, pid_t thread, int fd)
{
	return get_printf(files, FIND_INSTRUCTIONS, 0, "/proc/%d/fd/%d", thread, fd);
}
