#include "tools/oracle/grid/ask.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/oracle/grid/events.h"

void report(const struct grid_pmu *pmu, struct grid_answer answer, const char *question, ...)
{
	va_list arguments;

	printf("%s ", pmu->name);
	va_start(arguments, question);
	vprintf(question, arguments);
	va_end(arguments);
	printf(": %s\n", answer.text);
}

bool opens_alone(const struct grid_pmu *pmu, struct perf_event_attr attr)
{
	const int fd = open_event(pmu, attr, -1);

	if (fd < 0)
		return false;
	close_event(fd);
	return true;
}

/* The events of one question. Opening stops at the first that is refused. */
struct open_events {
	int fds[MAX_EVENTS];
	size_t count;
	int error;
};

static bool add_event(struct open_events *events, const struct grid_pmu *pmu,
		      struct perf_event_attr attr, int group_fd)
{
	const int fd = open_event(pmu, attr, group_fd);

	if (fd < 0) {
		events->error = -fd;
		return false;
	}
	events->fds[events->count++] = fd;
	return true;
}

static bool add_to_group(struct open_events *group, const struct grid_pmu *pmu,
			 struct perf_event_attr attr)
{
	if (group->count == 0)
		return add_event(group, pmu, attr, -1);
	return add_event(group, pmu, attr, group->fds[0]);
}

static void close_events(struct open_events *events)
{
	while (events->count > 0)
		close_event(events->fds[--events->count]);
}

#define AUTO_CLOSE __attribute__((cleanup(close_events)))

__attribute__((format(printf, 1, 2))) static struct grid_answer answer(const char *format, ...)
{
	struct grid_answer result;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(result.text, sizeof(result.text), format, arguments);
	va_end(arguments);
	return result;
}

static struct grid_answer refusal(const struct open_events *events)
{
	const char *name = strerrorname_np(events->error);

	if (!name)
		return answer("errno %d", events->error);
	return answer("%s", name);
}

static struct grid_answer refusal_with_index(const struct open_events *events)
{
	return answer("%s at %zu", refusal(events).text, events->count);
}

struct grid_answer try_alone(const struct grid_pmu *pmu, struct perf_event_attr attr)
{
	AUTO_CLOSE struct open_events group = { .count = 0 };

	if (!add_to_group(&group, pmu, attr))
		return refusal(&group);
	return answer("ok");
}

struct grid_answer try_group(const struct grid_pmu *pmu, const struct perf_event_attr *events,
			     size_t count)
{
	AUTO_CLOSE struct open_events group = { .count = 0 };

	for (size_t i = 0; i < count; i++) {
		if (!add_to_group(&group, pmu, events[i]))
			return refusal_with_index(&group);
	}
	return answer("ok");
}

struct grid_answer fill_group(const struct grid_pmu *pmu, struct perf_event_attr leader,
			      struct perf_event_attr member)
{
	AUTO_CLOSE struct open_events group = { .count = 0 };

	if (!add_to_group(&group, pmu, leader))
		return refusal(&group);
	while (group.count < MAX_EVENTS && group.error == 0)
		add_to_group(&group, pmu, member);
	if (group.error != 0 && group.error != EINVAL)
		return answer("fits %zu, %s", group.count, refusal(&group).text);
	return answer("fits %zu", group.count);
}

struct grid_answer try_copies(const struct grid_pmu *pmu, struct perf_event_attr attr)
{
	return fill_group(pmu, attr, attr);
}

static char pinned_state(int fd)
{
	struct {
		uint64_t value;
		uint64_t time_enabled;
		uint64_t time_running;
	} record;

	if (read(fd, &record, sizeof(record)) <= 0)
		return 'e';
	if (record.time_running == 0)
		return '-';
	return 'r';
}

/* An event of this task only has a time_running once the task has run. */
static void use_the_cpu(void)
{
	for (volatile int i = 0; i < 3000000; i++)
		continue;
}

struct grid_answer try_pinned(const struct grid_pmu *pmu, const struct perf_event_attr *events,
			      size_t count)
{
	AUTO_CLOSE struct open_events pinned = { .count = 0 };
	struct grid_answer states = { .text = "" };

	for (size_t i = 0; i < count; i++) {
		struct perf_event_attr attr = events[i];

		attr.pinned = 1;
		attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		if (!add_event(&pinned, pmu, attr, -1))
			return refusal_with_index(&pinned);
		ioctl(pinned.fds[i], PERF_EVENT_IOC_ENABLE, 0);
	}
	use_the_cpu();
	for (size_t i = 0; i < count; i++)
		states.text[i] = pinned_state(pinned.fds[i]);
	return states;
}
