#include "emu/trap/event_fs.h"

#include <errno.h>
#include <linux/fuse.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/linger.h"
#include "base/missing.h"
#include "emu/trap/workers.h"

enum {
	LARGEST_TRANSFER = 128 * 1024,
	PROTOCOL_MINOR = 36,
	/* Closes are sent in the background, and must not be held back behind each other. */
	MOST_BACKGROUND_REQUESTS = UINT16_MAX,
	A_YEAR = 365 * 24 * 60 * 60,

	HANDLE_OF_MAPPER = 0,
	HANDLE_OF_PROGRAM = 1,
};

/* Larger than any ring, since a mapping ends where the file does. */
#define SIZE_WITH_RINGS (UINT64_C(1) << 40)

/* FUSE_INIT's two halves, with the second word of flags that older headers lack. */
struct init_request {
	uint32_t major, minor, max_readahead, flags, flags2;
};

struct init_reply {
	uint32_t major, minor, max_readahead, flags;
	uint16_t max_background, congestion_threshold;
	uint32_t max_write, time_gran;
	uint16_t max_pages, map_alignment;
	uint32_t flags2;
	uint32_t unused[7];
};

struct fuse_job {
	struct fuse_in_header header;
	union {
		struct init_request init;
		struct fuse_read_in read;
		struct fuse_write_in write;
		struct fuse_release_in release;
		struct fuse_poll_in poll;
		struct fuse_ioctl_in ioctl;
		char bytes[LARGEST_TRANSFER + FUSE_MIN_READ_BUFFER];
	} in;
	uint64_t out[LARGEST_TRANSFER / sizeof(uint64_t)];
};

struct event_fs {
	struct event_mount mount;
	struct workers *workers;
	const struct event_file_ops *ops;
	void *data;
	_Atomic pid_t mapper;
	_Atomic unsigned int closes_in_progress;
	bool has_rings;
};

/* A notification is a reply to request 0, with its code in place of the error. */
static void send_message(const struct event_fs *fs, uint64_t request, int error, const void *data,
			 size_t size)
{
	struct fuse_out_header header = { .len = (uint32_t)(sizeof(header) + size),
					  .error = error,
					  .unique = request };
	const struct iovec parts[] = { { .iov_base = &header, .iov_len = sizeof(header) },
				       { .iov_base = (void *)data, .iov_len = size } };

	/* It fails only if the caller is gone. */
	if (writev(fs->mount.device, parts, ARRAY_SIZE(parts)) < 0)
		return;
}

static void reply(const struct event_fs *fs, const struct fuse_job *job, const void *data,
		  size_t size)
{
	send_message(fs, job->header.unique, 0, data, size);
}

static void reply_error(const struct event_fs *fs, const struct fuse_job *job, int error)
{
	send_message(fs, job->header.unique, -error, NULL, 0);
}

/*
 * Before Linux 6.6 a file can be mapped only if it uses the page cache, so O_DIRECT keeps read()
 * out of that. The kernel goes on to the cache after a short read that ends within the file, and
 * no read of an event is shorter than one word.
 */
static struct fuse_attr attributes(const struct event_fs *fs, uint64_t number)
{
	return (struct fuse_attr){
		.ino = number,
		.size = fs->has_rings ? SIZE_WITH_RINGS : sizeof(uint64_t),
		.mode = number == FUSE_ROOT_ID ? S_IFDIR | 0700 : S_IFREG | 0600,
		/* Linux won't open a file for writing if its owner is unmapped. */
		.uid = geteuid(),
		.gid = getegid(),
		.nlink = 1
	};
}

static void serve_lookup(const struct event_fs *fs, const struct fuse_job *job)
{
	const uint32_t number = event_file_number(job->in.bytes);
	const struct fuse_entry_out entry = { .nodeid = number,
					      .entry_valid = A_YEAR,
					      .attr_valid = A_YEAR,
					      .attr = attributes(fs, number) };

	reply(fs, job, &entry, sizeof(entry));
}

static void serve_getattr(const struct event_fs *fs, const struct fuse_job *job)
{
	const struct fuse_attr_out out = { .attr_valid = A_YEAR,
					   .attr = attributes(fs, job->header.nodeid) };

	reply(fs, job, &out, sizeof(out));
}

static void serve_open(const struct event_fs *fs, const struct fuse_job *job)
{
	const pid_t caller = (pid_t)job->header.pid;
	struct fuse_open_out out = { .fh = HANDLE_OF_MAPPER,
				     .open_flags = FOPEN_KEEP_CACHE | FUSE_OPEN_NO_FLUSH };

	if (caller == fs->mount.opener.pid) {
		out.fh = HANDLE_OF_PROGRAM;
		out.open_flags |= FOPEN_STREAM;
		if (fs->has_rings)
			out.open_flags |= FOPEN_DIRECT_IO;
	} else if (caller != fs->mapper) {
		/* Linux's answer to whoever opens an event again through /proc/PID/fd. */
		reply_error(fs, job, ENXIO);
		return;
	}
	reply(fs, job, &out, sizeof(out));
}

static void serve_read(const struct event_fs *fs, struct fuse_job *job)
{
	const struct fuse_read_in *in = &job->in.read;
	const uint32_t number = (uint32_t)job->header.nodeid;
	const size_t size = MIN(in->size, sizeof(job->out));
	ssize_t got;

	/* The kernel names the lock owner only when it reads straight into a program's buffer. */
	if (in->read_flags & FUSE_READ_LOCKOWNER)
		got = fs->ops->read(fs->data, number, job->out, size);
	else
		got = fs->ops->read_pages(fs->data, number, (pid_t)job->header.pid, in->offset,
					  job->out, size);
	if (got < 0)
		reply_error(fs, job, (int)-got);
	else
		reply(fs, job, job->out, (size_t)got);
}

static void serve_write(const struct event_fs *fs, const struct fuse_job *job)
{
	const struct fuse_write_in *in = &job->in.write;
	const struct fuse_write_out out = { .size = in->size };

	/* Only a mapping's pages come from the cache. An event takes no write(). */
	if (!(in->write_flags & FUSE_WRITE_CACHE)) {
		reply_error(fs, job, EINVAL);
		return;
	}
	fs->ops->write_pages(fs->data, (uint32_t)job->header.nodeid, in->offset,
			     job->in.bytes + sizeof(*in), in->size);
	reply(fs, job, &out, sizeof(out));
}

static void serve_poll(const struct event_fs *fs, const struct fuse_job *job)
{
	const struct fuse_poll_out out = {
		.revents = fs->ops->poll(fs->data, (uint32_t)job->header.nodeid,
					 (pid_t)job->header.pid, job->in.poll.kh),
	};

	reply(fs, job, &out, sizeof(out));
}

static void serve_ioctl(const struct event_fs *fs, const struct fuse_job *job)
{
	const struct fuse_ioctl_in *in = &job->in.ioctl;
	struct {
		struct fuse_ioctl_out status;
		uint64_t result;
	} out = { 0 };
	const int r = fs->ops->ioctl(fs->data, (uint32_t)job->header.nodeid, in->cmd, in->arg,
				     &out.result);

	if (r < 0)
		reply_error(fs, job, -r);
	else
		reply(fs, job, &out, sizeof(out.status) + MIN(in->out_size, sizeof(out.result)));
}

static void serve_release(struct event_fs *fs, const struct fuse_job *job)
{
	fs->closes_in_progress++;
	reply(fs, job, NULL, 0);
	if (job->in.release.fh == HANDLE_OF_PROGRAM)
		fs->ops->release(fs->data, (uint32_t)job->header.nodeid);
	fs->closes_in_progress--;
}

static void serve(void *data, void *request)
{
	struct event_fs *fs = data;
	struct fuse_job *job = request;

	fs->ops->begin_request(fs->data);
	switch (job->header.opcode) {
	case FUSE_READ:
		serve_read(fs, job);
		break;
	case FUSE_LOOKUP:
		serve_lookup(fs, job);
		break;
	/* The kernel sets a file's times after a write to its mapping. They mean nothing here. */
	case FUSE_SETATTR:
	case FUSE_GETATTR:
		serve_getattr(fs, job);
		break;
	case FUSE_OPEN:
		serve_open(fs, job);
		break;
	case FUSE_WRITE:
		serve_write(fs, job);
		break;
	case FUSE_POLL:
		serve_poll(fs, job);
		break;
	case FUSE_IOCTL:
		serve_ioctl(fs, job);
		break;
	case FUSE_RELEASE:
		serve_release(fs, job);
		break;
	case FUSE_FORGET:
	case FUSE_BATCH_FORGET:
		break;
	default:
		/* This also tells the kernel never again to send FLUSH, or INTERRUPT for a signal.
		 */
		reply_error(fs, job, ENOSYS);
		break;
	}
}

static enum receipt receive(void *data, void *job)
{
	static _Thread_local struct linger lingering;
	const struct event_fs *fs = data;

	linger(&lingering, fs->mount.device);
	if (read(fs->mount.device, job, offsetof(struct fuse_job, out)) > 0)
		return RECEIVED_JOB;
	return errno == EINTR || errno == ENOENT ? RECEIVED_NOTHING : RECEIVED_END;
}

static bool agree_on_protocol(struct event_fs *fs)
{
	AUTO_FREE struct fuse_job *job = xcalloc(1, sizeof(*job));
	struct init_reply out = { .major = FUSE_KERNEL_VERSION,
				  .minor = PROTOCOL_MINOR,
				  .max_background = MOST_BACKGROUND_REQUESTS,
				  .congestion_threshold = MOST_BACKGROUND_REQUESTS,
				  .max_write = LARGEST_TRANSFER };

	if (receive(fs, job) != RECEIVED_JOB || job->header.opcode != FUSE_INIT)
		return false;
	if ((job->in.init.flags & FUSE_FLAGS_EXTENDED) &&
	    (job->in.init.flags2 & FUSE_FLAGS2_ALLOW_MMAP)) {
		fs->has_rings = true;
		out.flags = FUSE_FLAGS_EXTENDED;
		out.flags2 = FUSE_FLAGS2_ALLOW_MMAP;
		out.max_readahead = LARGEST_TRANSFER;
	}
	reply(fs, job, &out, sizeof(out));
	return true;
}

struct event_fs *event_fs_start(const struct event_file_ops *ops, void *data)
{
	static const struct worker_ops worker_ops = { .job_size = sizeof(struct fuse_job),
						      .receive = receive,
						      .serve = serve };
	AUTO_FREE struct event_fs *fs = xcalloc(1, sizeof(*fs));

	fs->ops = ops;
	fs->data = data;
	if (event_mount_start(&fs->mount) < 0)
		return NULL;
	if (!agree_on_protocol(fs)) {
		event_mount_stop(&fs->mount);
		return NULL;
	}
	fs->workers = workers_start(&worker_ops, fs);
	return TAKE(fs);
}

void event_fs_stop(struct event_fs *fs)
{
	if (!fs)
		return;
	workers_stop(TAKE(fs->workers));
	event_mount_stop(&fs->mount);
}

void event_fs_free(struct event_fs *fs)
{
	free(fs);
}

bool event_fs_has_rings(const struct event_fs *fs)
{
	return fs->has_rings;
}

bool event_fs_may_hold_closes(const struct event_fs *fs)
{
	struct pollfd requests = { .fd = fs->mount.device, .events = POLLIN };

	return poll(&requests, 1, 0) > 0 || fs->closes_in_progress > 0;
}

const struct event_mount *event_fs_mount(const struct event_fs *fs)
{
	return &fs->mount;
}

struct workers *event_fs_workers(const struct event_fs *fs)
{
	return fs->workers;
}

int event_fs_ask(const struct event_fs *fs, uint32_t number)
{
	return event_mount_ask(&fs->mount, number, fs->has_rings ? O_RDWR : O_RDWR | O_DIRECT);
}

void event_fs_admit(struct event_fs *fs, pid_t process)
{
	fs->mapper = process;
}

void event_fs_wake(const struct event_fs *fs, uint64_t handle)
{
	const struct fuse_notify_poll_wakeup_out out = { .kh = handle };

	send_message(fs, 0, FUSE_NOTIFY_POLL, &out, sizeof(out));
}

void event_fs_revive(const struct event_fs *fs, uint32_t number)
{
	/* With O_DIRECT, the kernel has cut the file's size to 0. This makes it ask again. */
	const struct fuse_notify_inval_inode_out out = { .ino = number, .off = -1 };

	if (!fs->has_rings)
		send_message(fs, 0, FUSE_NOTIFY_INVAL_INODE, &out, sizeof(out));
}
