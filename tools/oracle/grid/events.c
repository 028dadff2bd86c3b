#include "tools/oracle/grid/events.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

int open_event(const struct grid_pmu *pmu, struct perf_event_attr attr, int group_fd)
{
	attr.size = PERF_ATTR_SIZE_VER7;
	if (group_fd < 0)
		attr.disabled = 1;

	const long fd = syscall(SYS_perf_event_open, &attr, pmu->pid, pmu->cpu, group_fd, 0);

	if (fd < 0)
		return -errno;
	return (int)fd;
}

void close_event(int fd)
{
	close(fd);
}
