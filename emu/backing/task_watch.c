#include "emu/backing/task_watch.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "emu/backing/host_ring.h"
#include "emu/backing/usage.h"

/* The host gives an inherited event a ring only if it is bound to one CPU. */
struct cpu_ring {
	int fd;
	struct host_ring *ring;
};

/* The start of a FORK or EXIT record. */
struct fork_record {
	struct perf_event_header header;
	uint32_t pid, ppid;
	uint32_t tid, ptid;
};

struct comm_record {
	struct perf_event_header header;
	uint32_t pid, tid;
};

struct task_watch {
	struct host *host;
	VEC(struct cpu_ring) rings; /* In the order of host->cpus.list. */
	VEC(int) followers;         /* One for each CPU of each followed task. */
	size_t sweep_at;
	union record_space record;
};

/* A wake-up for each record, so that an exec is noticed at once. */
static const union attr dummy_attr = { .perf = { .type = PERF_TYPE_SOFTWARE,
						 .config = PERF_COUNT_SW_DUMMY,
						 .sample_type = PERF_SAMPLE_TIME,
						 .exclude_kernel = 1,
						 .exclude_hv = 1,
						 .watermark = 1,
						 .sample_id_all = 1,
						 .use_clockid = 1,
						 .wakeup_watermark = 1,
						 .clockid = CLOCK_MONOTONIC } };

struct task_watch *task_watch_new(struct host *host)
{
	struct task_watch *watch = xcalloc(1, sizeof(*watch));

	watch->host = host;
	return watch;
}

static void close_followers_from(struct task_watch *watch, size_t first)
{
	while (watch->followers.n > first)
		watch->host->ops->close(watch->followers.at[--watch->followers.n]);
}

void task_watch_free(struct task_watch *watch)
{
	close_followers_from(watch, 0);
	VEC_EACH(ring, &watch->rings) {
		host_ring_free(ring->ring);
		watch->host->ops->close(ring->fd);
	}
	free(watch->followers.at);
	free(watch->rings.at);
	free(watch);
}

/* The rings belong to idle events of our own, so that they outlive every followed task. */
static int open_rings(struct task_watch *watch)
{
	struct host *host = watch->host;
	union attr attr = dummy_attr;

	attr.perf.disabled = 1;
	while (watch->rings.n < (size_t)host->cpus.count) {
		const int fd =
			host->ops->open(&attr, getpid(), host->cpus.list[watch->rings.n], -1, 0);

		if (fd < 0)
			return fd;

		struct host_ring *ring = host_ring_map(host, fd, TASK_RING_PAGES);

		if (!ring) {
			host->ops->close(fd);
			return -ENOMEM;
		}
		host_listen(host, fd, 0);
		VEC_PUSH(&watch->rings, (struct cpu_ring){ .fd = fd, .ring = ring });
	}
	return 0;
}

/* Closes the events whose tasks have all ended, whenever their number has doubled. */
static void sweep_followers(struct task_watch *watch)
{
	const struct host_ops *ops = watch->host->ops;
	size_t kept = 0;

	if (watch->followers.n < watch->sweep_at)
		return;
	VEC_EACH(fd, &watch->followers)
		if (ops->has_hung_up(*fd))
			ops->close(*fd);
		else
			watch->followers.at[kept++] = *fd;
	watch->followers.n = kept;
	watch->sweep_at = 2 * kept;
}

static int follow_on_cpu(struct task_watch *watch, pid_t task, size_t index)
{
	const struct host *host = watch->host;
	union attr attr = dummy_attr;

	attr.perf.inherit = 1;
	attr.perf.task = 1;
	attr.perf.comm = 1;

	const int fd = host->ops->open(&attr, task, host->cpus.list[index], -1, 0);

	if (fd < 0)
		return fd;
	VEC_PUSH(&watch->followers, fd);
	return host->ops->ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, (uint64_t)watch->rings.at[index].fd);
}

int task_watch_follow(struct task_watch *watch, pid_t task)
{
	if (watch->host->usage)
		return usage_follows(watch->host->usage, task) ? 0 : -EPERM;

	int r = open_rings(watch);

	if (r < 0)
		return r;
	sweep_followers(watch);

	const size_t first = watch->followers.n;

	for (size_t i = 0; i < watch->rings.n; i++) {
		r = follow_on_cpu(watch, task, i);
		if (r < 0) {
			close_followers_from(watch, first);
			return r;
		}
	}
	return 0;
}

static void add_change(const union record_space *record, struct task_changes *changes)
{
	const struct perf_event_header *header = &record->header;
	struct task_change change = { .time = record->words[header->size / sizeof(uint64_t) - 1] };
	struct fork_record fork;
	struct comm_record comm;

	switch (header->type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		memcpy(&fork, record, sizeof(fork));
		change.kind = header->type == PERF_RECORD_FORK ? TASK_FORKED : TASK_EXITED;
		change.task = (pid_t)fork.tid;
		change.process = (pid_t)fork.pid;
		change.creator = (pid_t)fork.ptid;
		break;
	case PERF_RECORD_COMM:
		if (!(header->misc & PERF_RECORD_MISC_COMM_EXEC))
			return;
		memcpy(&comm, record, sizeof(comm));
		change.kind = TASK_EXECUTED;
		change.task = (pid_t)comm.tid;
		change.process = (pid_t)comm.pid;
		break;
	case PERF_RECORD_LOST:
		change.kind = TASK_CHANGES_LOST;
		break;
	default:
		return;
	}
	VEC_PUSH(changes, change);
}

static int compare_times(const void *first, const void *second)
{
	const struct task_change *a = first;
	const struct task_change *b = second;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (int)a->kind - (int)b->kind;
}

void task_watch_take(struct task_watch *watch, struct task_changes *changes)
{
	size_t before;

	if (watch->host->usage) {
		usage_take_changes(watch->host->usage, changes);
		return;
	}
	/* A child may fork on one CPU just after we have passed the ring that has its own birth. */
	do {
		before = changes->n;
		VEC_EACH(ring, &watch->rings) {
			host_ring_mark(ring->ring);
			while (host_ring_next(ring->ring, &watch->record))
				add_change(&watch->record, changes);
		}
	} while (changes->n > before);
	VEC_SORT(changes, compare_times);
}
