/* Scenarios of a program that samples itself. */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "scenario.h"

enum {
	PERIOD = 4000000,
	REFRESH_LIMIT = 3
};

static int event_fd;
static struct perf_event_mmap_page *page;
static volatile int signals;
static volatile int signals_with_record;
static volatile int hang_ups;

static void map_ring(size_t data_pages)
{
	page = mmap(NULL, (data_pages + 1) * (size_t)getpagesize(), PROT_READ | PROT_WRITE,
		    MAP_SHARED, event_fd, 0);
	must(page == MAP_FAILED ? -1 : 0, "mmap");
}

static uint64_t ring_head(void)
{
	return __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
}

/* Each of its samples is a header and one word. */
static void on_overflow(int signal, siginfo_t *info, void *context)
{
	const uint64_t sample_size = sizeof(struct perf_event_header) + sizeof(uint64_t);

	(void)signal;
	(void)context;
	if (info->si_fd != event_fd)
		return;
	signals++;
	if (ring_head() >= (uint64_t)signals * sample_size)
		signals_with_record++;
	if (info->si_code == POLL_HUP)
		hang_ups++;
}

static void catch_overflows(void)
{
	const struct sigaction action = { .sa_sigaction = on_overflow,
					  .sa_flags = SA_SIGINFO | SA_RESTART };

	sigaction(SIGRTMIN, &action, NULL);
}

/* With "early" the handler is there at the open, and with "late" nothing shows what will come. */
static void prepare_signals(const char *when)
{
	if (strcmp(when, "early") == 0)
		catch_overflows();
	event_fd = open_own((struct perf_event_attr){ .sample_period = PERIOD,
						      .sample_type = PERF_SAMPLE_IP,
						      .disabled = 1 },
			    -1);
	map_ring(8);
	catch_overflows();
	MUST(fcntl(event_fd, F_SETFL, O_ASYNC));
	MUST(fcntl(event_fd, F_SETSIG, SIGRTMIN));
	MUST(fcntl(event_fd, F_SETOWN, getpid()));
}

static void play_signals(const char *argument)
{
	prepare_signals(argument);
	MUST(ioctl(event_fd, PERF_EVENT_IOC_ENABLE, 0));
	spin_ms(200);
	MUST(ioctl(event_fd, PERF_EVENT_IOC_DISABLE, 0));
	printf("%d signals, %d with their record, %" PRIu64 " periods\n", signals,
	       signals_with_record, count_of(event_fd) / PERIOD);
}

static void play_refresh(const char *argument)
{
	prepare_signals(argument);
	MUST(ioctl(event_fd, PERF_EVENT_IOC_REFRESH, REFRESH_LIMIT));
	spin_ms(100);
	MUST(ioctl(event_fd, PERF_EVENT_IOC_DISABLE, 0));
	printf("%d signals, %d with POLL_HUP\n", signals, hang_ups);
}

static void play_poll(const char *argument)
{
	struct pollfd state = { .events = POLLIN };

	event_fd = open_own(
		(struct perf_event_attr){ .sample_period = PERIOD,
					  .wakeup_events = strcmp(argument, "one") == 0 ? 1 : 5,
					  .disabled = 1 },
		-1);
	state.fd = event_fd;
	map_ring(8);
	printf("before: %ld\n", MUST(poll(&state, 1, 0)));
	MUST(ioctl(event_fd, PERF_EVENT_IOC_ENABLE, 0));
	spin_ms(50);
	MUST(poll(&state, 1, 10000));
	printf("after: %s\n", state.revents == POLLIN && ring_head() > 0 ? "POLLIN" : "nothing");
}

/* The ring fills, is emptied, and must then start with a LOST record. */
static void play_full_ring(const char *argument)
{
	(void)argument;
	event_fd = open_own(
		(struct perf_event_attr){ .sample_period = PERIOD / 100,
					  .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD,
					  .disabled = 1 },
		-1);
	map_ring(1);
	for (int round = 0; round < 2; round++) {
		__atomic_store_n(&page->data_tail, ring_head(), __ATOMIC_RELEASE);
		MUST(ioctl(event_fd, PERF_EVENT_IOC_ENABLE, 0));
		spin_ms(200);
		MUST(ioctl(event_fd, PERF_EVENT_IOC_DISABLE, 0));
	}

	const char *data = (const char *)page + page->data_offset;
	const struct perf_event_header *first =
		(const void *)(data + page->data_tail % page->data_size);

	puts(first->type == PERF_RECORD_LOST ? "LOST" : "no LOST record");
}

/* Its samples hold a period, so the signals are pmufs's and not the host's. */
static void open_with_signals(size_t data_pages)
{
	event_fd = open_own((struct perf_event_attr){ .sample_period = PERIOD,
						      .sample_type = PERF_SAMPLE_PERIOD,
						      .wakeup_events = 1,
						      .disabled = 1 },
			    -1);
	map_ring(data_pages);
	catch_overflows();
	MUST(fcntl(event_fd, F_SETFL, O_ASYNC));
	MUST(fcntl(event_fd, F_SETSIG, SIGRTMIN));
	MUST(fcntl(event_fd, F_SETOWN, getpid()));
}

/* Signals are blocked before the ring goes, so that a late one is counted and does not crash. */
static void play_unmap(const char *argument)
{
	sigset_t overflow;

	(void)argument;
	sigemptyset(&overflow);
	sigaddset(&overflow, SIGRTMIN);
	open_with_signals(8);
	sigprocmask(SIG_BLOCK, &overflow, NULL);
	MUST(ioctl(event_fd, PERF_EVENT_IOC_ENABLE, 0));
	MUST(ioctl(event_fd, PERF_EVENT_IOC_DISABLE, 0));
	while (sigtimedwait(&overflow, NULL, &(struct timespec){ 0 }) > 0)
		continue;
	MUST(munmap(page, 9 * (size_t)getpagesize()));
	MUST(ioctl(event_fd, PERF_EVENT_IOC_REFRESH, 1));
	spin_ms(20);
	MUST(ioctl(event_fd, PERF_EVENT_IOC_DISABLE, 0));
	sigpending(&overflow);
	puts(sigismember(&overflow, SIGRTMIN) ? "a signal" : "no signal");
}

/* With its tail overwritten the ring looks full, and Linux still keeps the head right. */
static void play_scribble(const char *argument)
{
	(void)argument;
	open_with_signals(1);
	MUST(ioctl(event_fd, PERF_EVENT_IOC_REFRESH, 1));
	spin_ms(20);
	MUST(ioctl(event_fd, PERF_EVENT_IOC_DISABLE, 0));

	const uint64_t head = ring_head();

	page->data_head = UINT64_MAX;
	page->data_tail = head + 1;
	MUST(ioctl(event_fd, PERF_EVENT_IOC_REFRESH, 1));
	spin_ms(20);
	MUST(ioctl(event_fd, PERF_EVENT_IOC_DISABLE, 0));
	printf("%" PRIu64 " then %" PRIu64 "\n", head, ring_head());
}

const struct scenario ring_scenarios[] = {
	{ .name = "signals", .play = play_signals },
	{ .name = "refresh", .play = play_refresh },
	{ .name = "poll", .play = play_poll },
	{ .name = "full-ring", .play = play_full_ring },
	{ .name = "unmap", .play = play_unmap },
	{ .name = "scribble", .play = play_scribble },
	{ 0 },
};
