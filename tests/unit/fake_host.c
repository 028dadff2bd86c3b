#include "tests/unit/fake_host.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/time.h"
#include "emu/event/read_format.h"

enum {
	MOST_EVENTS = 256,
	MOST_TASKS = 64,
	FIRST_HANDLE = 1000
};

/* A task has its own copy of each event that it has inherited. */
struct fake_event {
	bool is_open;
	struct perf_event_attr attr;
	int cpu;
	bool counts[MOST_TASKS];
	bool is_enabled[MOST_TASKS];
	uint64_t time;
	int output;
	struct perf_event_mmap_page *page;
};

static struct {
	struct fake_event events[MOST_EVENTS];
	int opened;
	bool has_ended[MOST_TASKS];
	uint64_t execs[MOST_TASKS];
	uint64_t now;
	bool refuses_all;
	bool refuses_kernel;
} fake;

static int fake_open(const union attr *attr, pid_t task, int cpu, int group_fd, uint64_t flags)
{
	struct fake_event *event = &fake.events[fake.opened];

	(void)group_fd;
	(void)flags;
	if (fake.refuses_all || (fake.refuses_kernel && !attr->perf.exclude_kernel))
		return -EACCES;
	*event = (struct fake_event){ .is_open = true, .attr = attr->perf, .cpu = cpu };
	if (task > 0 && task < MOST_TASKS) {
		event->counts[task] = true;
		event->is_enabled[task] = !attr->perf.disabled;
	}
	return fake.opened++;
}

static ssize_t fake_read(int fd, void *data, size_t size)
{
	const struct fake_event *event = &fake.events[fd];
	struct read_values values = { .value = event->time,
				      .enabled = event->time,
				      .running = event->time };

	(void)size;
	if (event->attr.config == PERF_COUNT_SW_PAGE_FAULTS)
		values.value /= NS_PER_US;
	read_format_put(event->attr.read_format, data, 0, 1, &values);
	return (ssize_t)read_size(event->attr.read_format, 1);
}

static int fake_ioctl(int fd, unsigned int command, uint64_t argument)
{
	struct fake_event *event = &fake.events[fd];

	if (command == PERF_EVENT_IOC_ID)
		*(uint64_t *)(uintptr_t)argument = (uint64_t)fd + 1;
	else if (command == PERF_EVENT_IOC_SET_OUTPUT)
		event->output = (int)argument;
	else if (command == PERF_EVENT_IOC_ENABLE || command == PERF_EVENT_IOC_DISABLE)
		memset(event->is_enabled, command == PERF_EVENT_IOC_ENABLE,
		       sizeof(event->is_enabled));
	else
		return -EINVAL;
	return 0;
}

static int fake_set_affinity(pid_t task, const struct cpuset *cpus)
{
	(void)task;
	(void)cpus;
	return 0;
}

static void fake_close(int fd)
{
	if (fd < FIRST_HANDLE)
		fake.events[fd].is_open = false;
}

static void *fake_map(int fd, size_t size)
{
	fake.events[fd].page = xcalloc(1, size);
	return fake.events[fd].page;
}

static void fake_unmap(void *address, size_t size)
{
	(void)size;
	free(address);
}

static bool fake_has_hung_up(int fd)
{
	(void)fd;
	return false;
}

/* Time moves a little at each look, as a real clock's does. */
static uint64_t fake_now(void)
{
	return ++fake.now;
}

static int fake_read_status(pid_t task, struct task_status *ret)
{
	if (task <= 0 || task >= MOST_TASKS || fake.has_ended[task])
		return -ESRCH;
	*ret = (struct task_status){ .process = task, .ids = { task } };
	return 0;
}

static bool fake_runs_own_program(pid_t task)
{
	return !fake.has_ended[task] && fake.execs[task] > 0;
}

static uint64_t fake_program_stamp(pid_t task)
{
	return fake.execs[task];
}

static int fake_open_handle(pid_t task)
{
	return FIRST_HANDLE + task;
}

static bool fake_handle_is_alive(int handle)
{
	return !fake.has_ended[handle - FIRST_HANDLE];
}

struct host *fake_host_new(void)
{
	static const struct host_ops ops = {
		.open = fake_open,
		.read = fake_read,
		.ioctl = fake_ioctl,
		.set_affinity = fake_set_affinity,
		.close = fake_close,
		.map = fake_map,
		.unmap = fake_unmap,
		.has_hung_up = fake_has_hung_up,
		.now = fake_now,
		.read_status = fake_read_status,
		.runs_own_program = fake_runs_own_program,
		.program_stamp = fake_program_stamp,
		.open_handle = fake_open_handle,
		.handle_is_alive = fake_handle_is_alive,
	};
	struct host *host = host_new();

	memset(&fake, 0, sizeof(fake));
	host->ops = &ops;
	host->cpus = (struct host_cpus){ .allowed.words = { 3 }, .count = 2, .list = { 0, 1 } };
	return host;
}

size_t fake_open_counters(void)
{
	size_t count = 0;

	for (int fd = 0; fd < fake.opened; fd++)
		if (fake.events[fd].is_open && fake.events[fd].attr.config != PERF_COUNT_SW_DUMMY)
			count++;
	return count;
}

void fake_refuse_all(void)
{
	fake.refuses_all = true;
}

void fake_refuse_kernel(void)
{
	fake.refuses_kernel = true;
}

void fake_run(pid_t task, uint64_t nanoseconds)
{
	fake.now += nanoseconds;
	for (struct fake_event *event = fake.events; event < fake.events + fake.opened; event++)
		if (event->counts[task] && event->is_enabled[task])
			event->time += nanoseconds;
}

/* Writes a FORK, EXIT or COMM record for each watcher of @task. All tasks run on CPU 0. */
static void tell_watchers(pid_t task, uint32_t type, const pid_t ids[4])
{
	struct {
		struct perf_event_header header;
		pid_t ids[4];
		uint64_t time;
	} record = { .header = { .type = type, .size = sizeof(record) }, .time = fake_now() };

	memcpy(record.ids, ids, sizeof(record.ids));
	if (type == PERF_RECORD_COMM)
		record.header.misc = PERF_RECORD_MISC_COMM_EXEC;
	for (struct fake_event *event = fake.events; event < fake.events + fake.opened; event++) {
		if (!event->is_open || !event->attr.task || event->cpu != 0 || !event->counts[task])
			continue;

		struct perf_event_mmap_page *page = fake.events[event->output].page;

		memcpy((char *)page + sysconf(_SC_PAGESIZE) + page->data_head, &record,
		       sizeof(record));
		page->data_head += sizeof(record);
	}
}

void fake_fork(pid_t creator, pid_t child)
{
	fake.has_ended[child] = false;
	tell_watchers(creator, PERF_RECORD_FORK, (pid_t[4]){ child, creator, child, creator });
	for (struct fake_event *event = fake.events; event < fake.events + fake.opened; event++) {
		event->counts[child] = event->attr.inherit && event->counts[creator];
		event->is_enabled[child] = event->is_enabled[creator];
	}
}

void fake_exec(pid_t task)
{
	fake.execs[task]++;
	for (struct fake_event *event = fake.events; event < fake.events + fake.opened; event++)
		if (event->attr.enable_on_exec)
			event->is_enabled[task] = true;
	tell_watchers(task, PERF_RECORD_COMM, (pid_t[4]){ task, task });
}

void fake_exit(pid_t task)
{
	fake.has_ended[task] = true;
	tell_watchers(task, PERF_RECORD_EXIT, (pid_t[4]){ task, 0, task, 0 });
}
