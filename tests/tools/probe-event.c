/* The commands of probe that work on a descriptor. */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probe.h"

enum {
	MAX_VALUES = 4096
};

static uint64_t values[MAX_VALUES];

static int fd_of(const char *name)
{
	return event_named(name)->fd;
}

static bool is_null(const char *argument)
{
	return argument && is(argument, "null");
}

static void do_open(arguments args)
{
	struct probe_event *event = event_named(args[0]);

	event->fd = open_request(args + 1);
	if (event->fd >= 0)
		say("ok");
}

static void do_try(arguments args)
{
	int fd = open_request(args);

	if (fd < 0)
		return;
	say("ok %zd", read(fd, values, sizeof(values)));
	close(fd);
}

static void read_values(arguments args, bool is_exact)
{
	static char text[MAX_VALUES * sizeof(" 18446744073709551615")];
	uint64_t *destination = values;
	size_t room = sizeof(values);
	char *end = text;
	long size;

	if (is_null(args[1]))
		destination = NULL;
	else if (args[1])
		room = number(args[1]);
	size = syscall(SYS_read, fd_of(args[0]), destination, room);
	if (failed(size))
		return;
	*end = '\0';
	for (long i = 0; i < size / 8; i++) {
		if (is_exact || !values[i])
			end += sprintf(end, " %" PRIu64, values[i]);
		else
			end += sprintf(end, " +");
	}
	say("%ld%s", size, text);
}

static void do_read(arguments args)
{
	read_values(args, true);
}

static void do_peek(arguments args)
{
	read_values(args, false);
}

static void do_share(arguments args)
{
	ssize_t size = read(fd_of(args[0]), values, sizeof(values));
	uint64_t enabled = values[1], running = values[2];

	if (failed(size))
		return;
	if (!size)
		say("eof");
	else if (size < 24)
		die("'share' needs read_format=3", args[0]);
	else if (!running && !enabled)
		say("off");
	else if (!running)
		say("never");
	else if (running < enabled)
		say("partly");
	else
		say("always");
}

static unsigned long ioctl_request(const char *name)
{
	static const struct {
		const char *name;
		unsigned long request;
	} known[] = {
		{ "enable", PERF_EVENT_IOC_ENABLE },
		{ "disable", PERF_EVENT_IOC_DISABLE },
		{ "reset", PERF_EVENT_IOC_RESET },
		{ "refresh", PERF_EVENT_IOC_REFRESH },
		{ "period", PERF_EVENT_IOC_PERIOD },
		{ "id", PERF_EVENT_IOC_ID },
		{ "set_output", PERF_EVENT_IOC_SET_OUTPUT },
		{ "set_filter", PERF_EVENT_IOC_SET_FILTER },
		{ "pause_output", PERF_EVENT_IOC_PAUSE_OUTPUT },
	};

	for (size_t i = 0; i < LENGTH(known); i++)
		if (is(known[i].name, name))
			return known[i].request;
	return number(name);
}

/* @word is where an argument that is passed by its address lives. */
static uintptr_t ioctl_argument(unsigned long request, const char *text, uint64_t *word)
{
	if (is_null(text))
		return 0;
	if (request == PERF_EVENT_IOC_ID)
		return (uintptr_t)word;
	if (!text)
		return 0;
	if (request == PERF_EVENT_IOC_SET_OUTPUT)
		return (uintptr_t)fd_of(text);
	if (request == PERF_EVENT_IOC_SET_FILTER)
		return (uintptr_t)text;
	if (is(text, "group"))
		return PERF_IOC_FLAG_GROUP;
	*word = number(text);
	if (request == PERF_EVENT_IOC_PERIOD)
		return (uintptr_t)word;
	return *word;
}

static void do_ioctl(arguments args)
{
	unsigned long request = ioctl_request(args[1]);
	uint64_t word = 0;
	int result = ioctl(fd_of(args[0]), request, ioctl_argument(request, args[2], &word));

	if (result >= 0 && request == PERF_EVENT_IOC_ID)
		say("%" PRIu64, word);
	else
		say_status(result);
}

static void do_close(arguments args)
{
	if (!failed(close(fd_of(args[0]))))
		event_named(args[0])->fd = -1;
}

static void do_dup(arguments args)
{
	int fd;

	if (args[2])
		fd = dup2(fd_of(args[0]), (int)number(args[2]));
	else
		fd = dup(fd_of(args[0]));
	say_status(fd);
	event_named(args[1])->fd = fd;
}

static void do_write(arguments args)
{
	say_status(write(fd_of(args[0]), values, sizeof(values[0])));
}

static void do_poll(arguments args)
{
	struct pollfd watch = { .fd = fd_of(args[0]), .events = POLLIN };

	if (failed(poll(&watch, 1, 0)))
		return;
	if (watch.revents & POLLHUP)
		say("hup");
	else if (watch.revents & POLLIN)
		say("in");
	else
		say("idle");
}

static void do_link(arguments args)
{
	char path[64], target[256] = "";

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd_of(args[0]));
	if (!failed(readlink(path, target, sizeof(target) - 1)))
		say("%s", target);
}

static void do_cloexec(arguments args)
{
	int flags = fcntl(fd_of(args[0]), F_GETFD);

	if (!failed(flags))
		say(flags & FD_CLOEXEC ? "yes" : "no");
}

static void do_mmap(arguments args)
{
	struct probe_event *event = event_named(args[0]);
	void *page = mmap(NULL, number(args[1]) * (size_t)getpagesize(), PROT_READ | PROT_WRITE,
			  MAP_SHARED, event->fd, 0);

	if (page == MAP_FAILED) {
		say_status(-1);
		return;
	}
	event->page = page;
	say("ok index=%u rdpmc=%d", event->page->index, event->page->cap_user_rdpmc);
}

/* The tail never moves, so the kernel does not wrap around. */
static void do_samples(arguments args)
{
	const struct perf_event_mmap_page *page = event_named(args[0])->page;
	uint64_t head, count = 0;

	if (!page)
		die("not mapped", args[0]);
	head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	for (uint64_t offset = 0; offset < head;) {
		const struct perf_event_header *record =
			(const void *)((const char *)page + page->data_offset + offset);

		if (record->type == PERF_RECORD_SAMPLE)
			count++;
		offset += record->size;
	}
	say("%" PRIu64, count);
}

const struct probe_verb event_verbs[] = {
	{ "open", 1, do_open },       { "try", 0, do_try },         { "read", 1, do_read },
	{ "share", 1, do_share },     { "ioctl", 2, do_ioctl },     { "close", 1, do_close },
	{ "dup", 2, do_dup },         { "write", 1, do_write },     { "poll", 1, do_poll },
	{ "link", 1, do_link },       { "cloexec", 1, do_cloexec }, { "mmap", 2, do_mmap },
	{ "samples", 1, do_samples }, { "peek", 1, do_peek },       { NULL, 0, NULL },
};
