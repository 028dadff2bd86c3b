#include "emu/backing/backing_open.h"

#include "emu/backing/clock.h"
#include "emu/backing/host_event.h"
#include "emu/backing/usage.h"

/* A clock can't follow children or act at an exec; only the host's own event can. */
static bool clock_will_do(const struct backing_request *request)
{
	const struct perf_event_attr *attr = &request->attr.perf;

	if (request->needs_host_event || request->leader || request->flags)
		return false;
	if (attr->type != PERF_TYPE_SOFTWARE || attr->config > PERF_COUNT_SW_TASK_CLOCK)
		return false;
	if (request->task == NO_TASK)
		return true;
	return !attr->inherit && !attr->remove_on_exec && request->start != BACKING_AT_EXEC;
}

int backing_open(struct host *host, const struct backing_request *request, struct backing **ret)
{
	if (host->usage && request->task != NO_TASK)
		return usage_open(host, request, ret);
	if (!clock_will_do(request))
		return host_event_open(host, request, ret);
	if (request->task != NO_TASK)
		return clock_open_for_task(host, request, ret);
	/* A CPU's clock is the wall clock, and the host slows down with each event on a CPU. */
	*ret = clock_open_wall(host, request->start);
	return 0;
}

bool backing_can_watch_cpus(struct host *host)
{
	const union attr attr = {
		.perf = { .type = PERF_TYPE_SOFTWARE, .disabled = 1, .exclude_kernel = 1 }
	};

	if (host->cpu_events == CPU_EVENTS_UNTRIED) {
		const int fd = host->ops->open(&attr, NO_TASK, host->cpus.list[0], -1, 0);

		host->cpu_events = host_denies(fd) ? CPU_EVENTS_DENIED : CPU_EVENTS_ALLOWED;
		if (fd >= 0)
			host->ops->close(fd);
	}
	return host->cpu_events == CPU_EVENTS_ALLOWED;
}
