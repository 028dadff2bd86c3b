#include "emu/backing/host_event.h"

#include <errno.h>

#include "base/missing.h"
#include "emu/event/read_format.h"

struct host_event {
	struct backing backing;
	int fd; /* Negative while it passes through. */
	uint64_t id;
	uint64_t read_format;
	bool counts_time;
	size_t position; /* In its group on the host. */
	size_t siblings;

	struct watch watch;
	struct {
		pid_t task;
		pid_t process;
		int fd;
	} last_seen;
};

static const struct backing_ops held_ops;
static const struct backing_ops pass_through_ops;

static int copy_from(const struct host_event *event, pid_t task)
{
	AUTO_FD int copy = task_copy_fd(task, event->last_seen.fd);

	if (copy < 0)
		return copy;
	if (!watch_is(&event->watch, copy))
		return -EBADF;
	return TAKE_FD(copy);
}

/* Gives a descriptor that release() takes back, or a negative errno. */
static int borrow(const struct host_event *event)
{
	if (event->fd >= 0)
		return event->fd;

	const int copy = copy_from(event, event->last_seen.task);

	/* The thread that last used it may have ended. */
	if (copy < 0)
		return copy_from(event, event->last_seen.process);
	return copy;
}

static void release(const struct host_event *event, int fd)
{
	if (fd >= 0 && fd != event->fd)
		event->backing.host->ops->close(fd);
}

static int ioctl_event(struct backing *backing, unsigned int command, uint64_t argument)
{
	const struct host_event *event = (struct host_event *)backing;
	const int fd = borrow(event);

	if (fd < 0)
		return fd;

	const int r = backing->host->ops->ioctl(fd, command, argument);

	release(event, fd);
	return r;
}

static int set_event_running(struct backing *backing, bool running, uint64_t now)
{
	(void)now;
	return ioctl_event(backing, running ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

/* A closed sibling moves the later ones up, so the id is the better guide where there is one. */
static size_t find_position(const struct host_event *event, const uint64_t *words)
{
	const uint64_t format = event->read_format;
	const size_t members = read_format_members(format, words);

	for (size_t i = 0; (format & PERF_FORMAT_ID) && i < members; i++)
		if (read_format_get(format, words, i).id == event->id)
			return i;
	return MIN(event->position, members - 1);
}

static int read_event(struct backing *backing, uint64_t now, struct reading *ret)
{
	const struct host_event *event = (struct host_event *)backing;
	uint64_t words[MAX_READ_SIZE / sizeof(uint64_t)];
	const int fd = borrow(event);

	(void)now;
	if (fd < 0)
		return fd;

	const ssize_t size = backing->host->ops->read(fd, words, sizeof(words));

	release(event, fd);
	if (size < 0)
		return (int)size;
	if (size == 0)
		return -ENODATA;

	const struct read_values values =
		read_format_get(event->read_format, words, find_position(event, words));

	*ret = (struct reading){ .value = values.value,
				 .enabled = values.enabled,
				 .running = values.running,
				 .lost = values.lost };
	/* The program chose the format of an event that it was given, and may have no times in it.
	 */
	if (event->counts_time && !(event->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED))
		ret->enabled = values.value;
	if (!(event->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING))
		ret->running = ret->enabled;
	return 0;
}

static void free_event(struct backing *backing)
{
	struct host_event *event = (struct host_event *)backing;

	if (event->fd >= 0)
		backing->host->ops->close(event->fd);
	watch_end(&backing->host->watcher, &event->watch);
	free(event);
}

static const struct backing_ops held_ops = {
	.kind = BACKING_HOST_EVENT,
	.read = read_event,
	.set_running = set_event_running,
	.ioctl = ioctl_event,
	.free = free_event,
};

static const struct backing_ops pass_through_ops = {
	.kind = BACKING_PASS_THROUGH,
	.read = read_event,
	.set_running = set_event_running,
	.ioctl = ioctl_event,
	.free = free_event,
};

static bool counts_time(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK;
}

/* The machine may allow what the host keeps from this user, who then gets the user's part. */
static int open_without_kernel(struct host *host, const struct backing_request *request,
			       union attr attr, int group_fd)
{
	const bool has_kernel_frames = (attr.perf.sample_type & PERF_SAMPLE_CALLCHAIN) &&
				       !attr.perf.exclude_callchain_kernel;
	const bool loses_something =
		!attr.perf.exclude_kernel && (attr_is_sampling(&attr) || !counts_time(&attr.perf));

	if (attr.perf.exclude_kernel && !has_kernel_frames)
		return -EACCES;
	attr.perf.exclude_kernel = 1;
	attr.perf.exclude_hv = 1;
	attr.perf.exclude_callchain_kernel = 1;

	const int fd =
		host->ops->open(&attr, request->task, request->cpu, group_fd, request->flags);

	/* Some PMUs take no exclusion, and then the first answer stands. */
	if (fd == -EINVAL)
		return -EACCES;
	if (fd >= 0 && loses_something)
		notice_once(
			&host->notices,
			"the host's kernel.perf_event_paranoid bars watching its kernel, so counts and samples leave that out");
	return fd;
}

static int open_in_group(struct host *host, const struct backing_request *request, int group_fd)
{
	union attr attr = request->attr;

	attr.perf.disabled = request->start != BACKING_RUNNING;
	attr.perf.enable_on_exec = request->start == BACKING_AT_EXEC;

	const int fd =
		host->ops->open(&attr, request->task, request->cpu, group_fd, request->flags);

	if (host_denies(fd))
		return open_without_kernel(host, request, attr, group_fd);
	return fd;
}

int host_event_open(struct host *host, const struct backing_request *request, struct backing **ret)
{
	struct host_event *leader = (struct host_event *)request->leader;
	int group_fd = -1;

	if (leader) {
		group_fd = borrow(leader);
		if (group_fd < 0)
			return group_fd;
	}

	const int fd = open_in_group(host, request, group_fd);

	if (leader)
		release(leader, group_fd);
	if (fd < 0)
		return fd;

	struct host_event *event = xcalloc(1, sizeof(*event));

	event->backing = (struct backing){ .ops = &held_ops, .host = host };
	event->fd = fd;
	event->read_format = request->attr.perf.read_format;
	event->counts_time = counts_time(&request->attr.perf);
	if (leader)
		event->position = ++leader->siblings;
	host->ops->ioctl(fd, PERF_EVENT_IOC_ID, (uintptr_t)&event->id);
	*ret = &event->backing;
	return 0;
}

uint64_t host_event_id(const struct backing *backing)
{
	return ((const struct host_event *)backing)->id;
}

int host_event_fd(const struct backing *backing)
{
	return ((const struct host_event *)backing)->fd;
}

int host_event_give_away(struct backing *backing)
{
	struct host_event *event = (struct host_event *)backing;

	if (!event->watch.set) {
		const int r = watch_start(&backing->host->watcher, event->fd, &event->watch);

		if (r < 0)
			return r;
	}
	backing->ops = &pass_through_ops;
	return TAKE_FD(event->fd);
}

void host_event_seen_at(struct backing *backing, pid_t task, pid_t process, int fd)
{
	struct host_event *event = (struct host_event *)backing;

	event->last_seen.task = task;
	event->last_seen.process = process;
	event->last_seen.fd = fd;
}

int host_event_take_back(struct backing *backing)
{
	struct host_event *event = (struct host_event *)backing;
	const int fd = borrow(event);

	if (fd < 0)
		return fd;
	event->fd = fd;
	backing->ops = &held_ops;
	return 0;
}

bool host_event_is_closed(const struct backing *backing)
{
	return backing_kind(backing) == BACKING_PASS_THROUGH &&
	       !watch_is_open(&((const struct host_event *)backing)->watch);
}

bool host_event_was_given_away(const struct backing *backing)
{
	return backing_kind(backing) != BACKING_CLOCK &&
	       ((const struct host_event *)backing)->watch.set;
}

int host_event_set_output(struct backing *backing, struct backing *output)
{
	const int fd = borrow((struct host_event *)output);

	if (fd < 0)
		return fd;

	const int r = ioctl_event(backing, PERF_EVENT_IOC_SET_OUTPUT, (uint64_t)fd);

	release((struct host_event *)output, fd);
	return r;
}
