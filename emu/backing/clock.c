#include "emu/backing/clock.h"

#include <errno.h>

struct task_clock {
	uint64_t task_serial;
	int fd;
	size_t users;
	uint64_t value;
	uint64_t read_at;
};

struct clock_backing {
	struct backing backing;
	struct task_clock *task_clock; /* NULL for the wall clock. */
	bool is_running;
	uint64_t started_at; /* On the shared clock. */
	uint64_t total;      /* Of the earlier runs. */
};

static uint64_t shared_time(const struct clock_backing *clock, uint64_t now)
{
	struct task_clock *shared = clock->task_clock;

	if (!shared)
		return now;
	if (shared->read_at != now) {
		clock->backing.host->ops->read(shared->fd, &shared->value, sizeof(shared->value));
		shared->read_at = now;
	}
	return shared->value;
}

static uint64_t total_time(const struct clock_backing *clock, uint64_t now)
{
	if (!clock->is_running)
		return clock->total;

	const uint64_t time = shared_time(clock, now);

	return clock->total + (MAX(time, clock->started_at) - clock->started_at);
}

static int read_clock(struct backing *backing, uint64_t now, struct reading *ret)
{
	const uint64_t time = total_time((struct clock_backing *)backing, now);

	*ret = (struct reading){ .value = time, .enabled = time, .running = time };
	return 0;
}

static int set_clock_running(struct backing *backing, bool running, uint64_t now)
{
	struct clock_backing *clock = (struct clock_backing *)backing;

	if (running == clock->is_running)
		return 0;
	if (running)
		clock->started_at = shared_time(clock, now);
	else
		clock->total = total_time(clock, now);
	clock->is_running = running;
	return 0;
}

int clock_refuse_ioctl(struct backing *backing, unsigned int command, uint64_t argument)
{
	(void)backing;
	(void)command;
	(void)argument;
	return -EINVAL;
}

static void free_clock(struct backing *backing)
{
	struct task_clock *shared = ((struct clock_backing *)backing)->task_clock;

	if (shared && --shared->users == 0) {
		map_remove_bytes(&backing->host->task_clocks, &shared->task_serial,
				 sizeof(shared->task_serial));
		backing->host->ops->close(shared->fd);
		free(shared);
	}
	free(backing);
}

static const struct backing_ops clock_ops = {
	.kind = BACKING_CLOCK,
	.read = read_clock,
	.set_running = set_clock_running,
	.ioctl = clock_refuse_ioctl,
	.free = free_clock,
};

static struct backing *new_clock(struct host *host, struct task_clock *shared,
				 enum backing_start start)
{
	struct clock_backing *clock = xcalloc(1, sizeof(*clock));

	clock->backing = (struct backing){ .ops = &clock_ops, .host = host };
	clock->task_clock = shared;
	set_clock_running(&clock->backing, start == BACKING_RUNNING, host->ops->now());
	return &clock->backing;
}

int clock_open_for_task(struct host *host, const struct backing_request *request,
			struct backing **ret)
{
	/* The clock counts the kernel's time all the same, and any user may open it this way. */
	static const union attr attr = { .perf = { .type = PERF_TYPE_SOFTWARE,
						   .config = PERF_COUNT_SW_TASK_CLOCK,
						   .exclude_kernel = 1,
						   .exclude_hv = 1 } };
	struct task_clock *shared = map_get_bytes(&host->task_clocks, &request->task_serial,
						  sizeof(request->task_serial));

	if (!shared) {
		const int fd = host->ops->open(&attr, request->task, ANY_CPU, -1, 0);

		if (fd < 0)
			return fd;
		shared = xcalloc(1, sizeof(*shared));
		shared->task_serial = request->task_serial;
		shared->fd = fd;
		map_put_bytes(&host->task_clocks, &shared->task_serial, sizeof(shared->task_serial),
			      shared);
	}
	shared->users++;
	*ret = new_clock(host, shared, request->start);
	return 0;
}

struct backing *clock_open_wall(struct host *host, enum backing_start start)
{
	return new_clock(host, NULL, start);
}
