#include "emu/backing/host.h"

#include <poll.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/io.h"
#include "base/time.h"

enum {
	USUAL_MAX_SAMPLE_RATE = 100000
};

static long result_or_errno(long result)
{
	return result < 0 ? -errno : result;
}

int host_open(const union attr *attr, pid_t task, int cpu, int group_fd, uint64_t flags)
{
	union attr sized = *attr;

	sized.perf.size = sizeof(sized);
	return (int)result_or_errno(syscall(SYS_perf_event_open, &sized, task, cpu, group_fd,
					    flags | PERF_FLAG_FD_CLOEXEC));
}

static int refuse_open(const union attr *attr, pid_t task, int cpu, int group_fd, uint64_t flags)
{
	(void)attr;
	(void)task;
	(void)cpu;
	(void)group_fd;
	(void)flags;
	return -EPERM;
}

static ssize_t real_read(int fd, void *data, size_t size)
{
	return result_or_errno(read(fd, data, size));
}

static int real_ioctl(int fd, unsigned int command, uint64_t argument)
{
	return (int)result_or_errno(syscall(SYS_ioctl, fd, command, (unsigned long)argument));
}

static int real_set_affinity(pid_t task, const struct cpuset *cpus)
{
	const size_t size = CPU_ALLOC_SIZE(MAX_CPUS);
	AUTO_FREE cpu_set_t *mask = xcalloc(1, size);

	CPUSET_EACH(cpu, cpus)
		CPU_SET_S((size_t)cpu, size, mask);
	return (int)result_or_errno(sched_setaffinity(task, size, mask));
}

static void real_close(int fd)
{
	close(fd);
}

static void *real_map(int fd, size_t size)
{
	void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return address == MAP_FAILED ? NULL : address;
}

static void real_unmap(void *address, size_t size)
{
	munmap(address, size);
}

static bool real_has_hung_up(int fd)
{
	struct pollfd state = { .fd = fd };

	return poll(&state, 1, 0) > 0 && (state.revents & POLLHUP);
}

static const struct host_ops real_host = {
	.open = host_open,
	.read = real_read,
	.ioctl = real_ioctl,
	.set_affinity = real_set_affinity,
	.close = real_close,
	.map = real_map,
	.unmap = real_unmap,
	.has_hung_up = real_has_hung_up,
	.now = monotonic_ns,
	.read_status = task_read_status,
	.runs_own_program = task_runs_own_program,
	.program_stamp = task_program_stamp,
	.open_handle = task_open_handle,
	.handle_is_alive = task_handle_is_alive,
};

struct host *host_new(void)
{
	struct host *host = xcalloc(1, sizeof(*host));

	host->ops = &real_host;
	host->started_at = host->ops->now();
	host->epoll = -1;
	host_cpus_init(&host->cpus);
	return host;
}

void host_stop_opening(struct host *host)
{
	struct host_ops *ops = arena_alloc(&host->arena, 1, sizeof(*ops));

	*ops = *host->ops;
	ops->open = refuse_open;
	host->ops = ops;
}

void host_free(struct host *host)
{
	if (!host)
		return;
	notices_free(&host->notices);
	map_free(&host->pmus);
	map_free(&host->task_clocks);
	watcher_free(&host->watcher);
	arena_free(&host->arena);
	free(host);
}

/* Linux itself says EFAULT to this, or on Debian EACCES. */
bool host_sandbox_refuses_events(void)
{
	return syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0) < 0 && errno == EPERM;
}

bool host_denies(int result)
{
	return result == -EACCES || result == -EPERM || result == -ENOSYS;
}

void host_listen(const struct host *host, int fd, uint64_t token)
{
	/* Edge-triggered, since an event whose task has ended reports that for ever. */
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLET, .data.u64 = token };

	if (host->epoll >= 0)
		epoll_ctl(host->epoll, EPOLL_CTL_ADD, fd, &wanted);
}

int host_pin(const struct host *host, pid_t task, const struct cpuset *mask)
{
	struct cpuset cpus = { 0 };

	CPUSET_EACH(cpu, mask)
		cpuset_add(&cpus, host_cpu_for(&host->cpus, cpu));
	return host->ops->set_affinity(task, &cpus);
}

uint64_t host_max_sample_rate(void)
{
	uint64_t rate;

	if (!io_read_number("/proc/sys/kernel/perf_event_max_sample_rate", &rate))
		return USUAL_MAX_SAMPLE_RATE;
	return rate;
}

uint64_t host_buffer_allowance_kb(int cpus)
{
	const uint64_t page_kb = (uint64_t)sysconf(_SC_PAGESIZE) / 1024;
	const uint64_t host_cpus = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
	struct rlimit locked = { 0 };
	uint64_t each = 0;

	if (geteuid() == 0 || !io_read_number("/proc/sys/kernel/perf_event_mlock_kb", &each))
		return 0;
	getrlimit(RLIMIT_MEMLOCK, &locked);

	const uint64_t total = each * host_cpus + locked.rlim_cur / 1024;
	const uint64_t our_own = MIN((TASK_RING_PAGES + 1) * page_kb * host_cpus, total);
	const uint64_t share = (total - our_own) / (uint64_t)cpus;

	if (share >= each)
		return 0;
	return MAX(share, 2 * page_kb);
}
