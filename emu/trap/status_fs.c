#include "emu/trap/status_fs.h"

#include <errno.h>
#include <linux/fuse.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/missing.h"
#include "base/text.h"

enum {
	PIECE_SIZE = 4096,
	/* The oldest version of the protocol whose messages have today's sizes. */
	PROTOCOL_MINOR = 23,
	MASK_GROUP_BITS = 32,
};

struct request {
	struct fuse_in_header header;
	union {
		struct fuse_read_in read;
		struct fuse_release_in release;
		char room[FUSE_MIN_READ_BUFFER];
	};
};

int status_fs_mount(struct status_fs *fs, const char *path)
{
	fs->device = open("/dev/fuse", O_RDWR | O_CLOEXEC | O_NONBLOCK);
	if (fs->device < 0)
		return -errno;

	AUTO_FREE char *options = xasprintf("fd=%d,rootmode=%o,user_id=%u,group_id=%u,allow_other",
					    fs->device, S_IFREG, geteuid(), getegid());

	if (mount("pmufs", path, "fuse.pmufs", MS_RDONLY | MS_NOSUID | MS_NODEV, options) < 0)
		return -errno;
	return 0;
}

/* libnuma sizes its masks by this line, so it stays as wide as the host's if that is enough. */
static void print_node_mask(const struct cpuset *nodes, const char *host_line, struct buf *out)
{
	const size_t groups = text_count(host_line, strlen(host_line), ',') + 1;
	const int needed = cpuset_last(nodes) / MASK_GROUP_BITS + 1;

	cpuset_print_mask(nodes, MAX((int)groups, needed) * MASK_GROUP_BITS, out);
}

static void print_line(const struct status_fs *fs, const char *line, pid_t reader, struct buf *out)
{
	if (startswith(line, "Cpus_allowed:")) {
		buf_puts(out, "Cpus_allowed:\t");
		cpuset_print_mask(&fs->allowed.cpus, fs->allowed.cpu_limit, out);
	} else if (startswith(line, "Cpus_allowed_list:")) {
		buf_puts(out, "Cpus_allowed_list:\t");
		cpuset_print_list(&fs->allowed.cpus, out);
	} else if (startswith(line, "Mems_allowed:")) {
		buf_puts(out, "Mems_allowed:\t");
		print_node_mask(&fs->allowed.nodes, line, out);
	} else if (startswith(line, "Mems_allowed_list:")) {
		buf_puts(out, "Mems_allowed_list:\t");
		cpuset_print_list(&fs->allowed.nodes, out);
	} else if (startswith(line, "State:") && reader == fs->task) {
		/* It sleeps only because it waits for us. */
		buf_puts(out, "State:\tR (running)");
	} else {
		buf_puts(out, line);
	}
	buf_putc(out, '\n');
}

static int print_status(const struct status_fs *fs, pid_t reader, struct buf *out)
{
	AUTO_BUF struct buf host = { 0 };
	char piece[PIECE_SIZE];
	ssize_t size;

	while ((size = pread(fs->host_file, piece, sizeof(piece), (off_t)host.size)) > 0)
		buf_add(&host, piece, (size_t)size);
	if (size < 0)
		return -errno;

	char *rest = host.data;

	buf_cut(out, 0);
	for (const char *line; (line = text_next(&rest, "\n"));)
		print_line(fs, line, reader, out);
	return 0;
}

static int fill_and_watch(struct status_fs *fs, int fd, const char *name)
{
	AUTO_BUF struct buf text = { 0 };
	const int r = print_status(fs, fs->task, &text);

	if (r < 0)
		return r;
	if (write(fd, buf_text(&text), text.size) != (ssize_t)text.size)
		return -EIO;
	close_fd(&fs->device);
	fs->device = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	if (fs->device < 0 || fchmod(fd, 0444) < 0 ||
	    inotify_add_watch(fs->device, name, IN_CLOSE_NOWRITE) < 0)
		return -errno;
	return 0;
}

int status_fs_mount_copy(struct status_fs *fs, const char *path)
{
	char name[] = "/tmp/pmufs-status.XXXXXX";
	AUTO_FD int fd = mkostemp(name, O_CLOEXEC);

	if (fd < 0)
		return -errno;

	int r = fill_and_watch(fs, fd, name);

	if (r == 0 && mount(name, path, NULL, MS_BIND, NULL) < 0)
		r = -errno;
	unlink(name);
	fs->is_copy = true;
	return r;
}

void status_fs_remove_copy(const struct status_fs *fs)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/status", fs->task);

	umount2(path, MNT_DETACH);
}

static void reply(const struct status_fs *fs, const struct request *request, int error,
		  const void *data, size_t size)
{
	struct fuse_out_header header = { .len = (uint32_t)(sizeof(header) + size),
					  .error = error,
					  .unique = request->header.unique };
	const struct iovec parts[] = { { &header, sizeof(header) }, { (void *)data, size } };

	/* It fails only if the reader has gone. */
	(void)!writev(fs->device, parts, ARRAY_SIZE(parts));
}

static void reply_with_attributes(const struct status_fs *fs, const struct request *request)
{
	struct stat host = { 0 };

	fstat(fs->host_file, &host);

	const struct fuse_attr_out answer = { .attr = { .ino = host.st_ino,
							.atime = (uint64_t)host.st_atime,
							.mtime = (uint64_t)host.st_mtime,
							.ctime = (uint64_t)host.st_ctime,
							.mode = S_IFREG | 0444,
							.nlink = 1,
							.uid = geteuid(),
							.gid = getegid() } };

	reply(fs, request, 0, &answer, sizeof(answer));
}

/* Each open file keeps the text that it read at its start, as one of /proc does. */
static struct buf *text_of(uint64_t handle)
{
	return (struct buf *)(uintptr_t)handle;
}

static void reply_with_handle(const struct status_fs *fs, const struct request *request)
{
	const struct fuse_open_out answer = { .fh = (uintptr_t)xcalloc(1, sizeof(struct buf)),
					      .open_flags = FOPEN_DIRECT_IO };

	reply(fs, request, 0, &answer, sizeof(answer));
}

static void reply_with_text(const struct status_fs *fs, const struct request *request)
{
	struct buf *text = text_of(request->read.fh);

	if (request->read.offset == 0 || text->size == 0) {
		const int r = print_status(fs, (pid_t)request->header.pid, text);

		if (r < 0) {
			reply(fs, request, r, NULL, 0);
			return;
		}
	}

	const size_t start = (size_t)MIN(request->read.offset, text->size);

	reply(fs, request, 0, buf_text(text) + start, MIN(text->size - start, request->read.size));
}

static void answer(const struct status_fs *fs, const struct request *request)
{
	const struct fuse_init_out version = { .major = FUSE_KERNEL_VERSION,
					       .minor = PROTOCOL_MINOR,
					       .max_write = PIECE_SIZE };
	const struct fuse_statfs_out no_space = { 0 };

	switch (request->header.opcode) {
	case FUSE_INIT:
		reply(fs, request, 0, &version, sizeof(version));
		break;
	case FUSE_GETATTR:
		reply_with_attributes(fs, request);
		break;
	case FUSE_STATFS:
		reply(fs, request, 0, &no_space, sizeof(no_space));
		break;
	case FUSE_OPEN:
		reply_with_handle(fs, request);
		break;
	case FUSE_READ:
		reply_with_text(fs, request);
		break;
	case FUSE_RELEASE:
		buf_free(text_of(request->release.fh));
		free(text_of(request->release.fh));
		reply(fs, request, 0, NULL, 0);
		break;
	case FUSE_FORGET:
	case FUSE_INTERRUPT:
		break;
	default:
		reply(fs, request, -ENOSYS, NULL, 0);
	}
}

bool status_fs_serve(const struct status_fs *fs)
{
	struct request request;

	/* A copy was read, or else its task has ended and taken the mount with it. */
	if (fs->is_copy) {
		status_fs_remove_copy(fs);
		return false;
	}
	if (read(fs->device, &request, sizeof(request)) < 0)
		return errno == EAGAIN || errno == EINTR || errno == ENOENT;
	answer(fs, &request);
	return true;
}
