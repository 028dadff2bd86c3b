/*
 * usage: self-counter STEP...
 *
 * Counts its own events, and reads them as perf_event_open(2) describes for the mapped page.
 *
 *   open CONFIG    Opens and maps a generic hardware event. Later steps are about the last one
 *   enable, disable, reset
 *   spin           Runs for a few milliseconds
 *   pin CPU
 *   generate       Maps memory for generated code
 *   page           "rdpmc=N index=N width=N"
 *   compare        "count agrees" and "times agree", if the page's lie between two read()s
 *   share          "share=PERCENT", from the page's times
 *   raw NUMBER     "raw agrees", if RDPMC of that counter does
 *   vendor         What CPUID says
 */
#include <stdio.h>
#include <stdlib.h>

#ifdef __x86_64__

#include <cpuid.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdbool.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

struct counted {
	uint64_t value;
	uint64_t enabled;
	uint64_t running;
};

static int fd = -1;
static const volatile struct perf_event_mmap_page *page;

static void check(long result, const char *what)
{
	if (result < 0) {
		perror(what);
		exit(1);
	}
}

static void open_event(uint64_t config)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.config = config,
					.exclude_kernel = 1,
					.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
						       PERF_FORMAT_TOTAL_TIME_RUNNING };

	fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	check(fd, "perf_event_open");
	page = mmap(NULL, sizeof(*page), PROT_READ, MAP_SHARED, fd, 0);
	check(page == MAP_FAILED ? -1 : 0, "mmap");
}

static void spin(void)
{
	const clock_t end = clock() + CLOCKS_PER_SEC / 200;

	while (clock() < end)
		continue;
}

static struct counted by_read(void)
{
	struct counted counted;

	check(read(fd, &counted, sizeof(counted)), "read");
	return counted;
}

static struct counted by_page(void)
{
	struct counted counted;
	uint32_t sequence;

	do {
		sequence = page->lock;
		counted = (struct counted){ (uint64_t)page->offset, page->time_enabled,
					    page->time_running };

		const uint32_t index = page->index;
		const int unused_bits = 64 - page->pmc_width;

		if (page->cap_user_rdpmc && index) {
			const uint64_t reading = __rdpmc((int)index - 1);

			counted.value +=
				(uint64_t)((int64_t)(reading << unused_bits) >> unused_bits);
		}
	} while (page->lock != sequence);
	return counted;
}

static void judge(const char *verdict, uint64_t before, uint64_t value, uint64_t after)
{
	if (before <= value && value <= after)
		puts(verdict);
	else
		printf("%" PRIu64 " is not from %" PRIu64 " to %" PRIu64 "\n", value, before,
		       after);
}

static void compare(void)
{
	const struct counted before = by_read();

	/* The page's times may be a millisecond old. */
	spin();

	const struct counted counted = by_page();
	const struct counted after = by_read();

	judge("count agrees", before.value, counted.value, after.value);
	judge("times agree", before.enabled, counted.enabled, after.enabled);
	judge("times agree", before.running, counted.running, after.running);
}

static void compare_raw(int number)
{
	const uint64_t before = by_read().value;
	const uint64_t reading = __rdpmc(number);

	judge("raw agrees", before, reading, by_read().value);
}

static void pin(size_t cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	check(sched_setaffinity(0, sizeof(set), &set), "sched_setaffinity");
}

static void map_for_code(void)
{
	const void *code = mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC,
				MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	check(code == MAP_FAILED ? -1 : 0, "mmap");
}

static void show_share(void)
{
	const struct counted counted = by_page();

	printf("share=%.0f\n", 100.0 * (double)counted.running / (double)counted.enabled);
}

static void show_vendor(void)
{
	unsigned int highest;
	unsigned int words[3] = { 0 };

	__get_cpuid(0, &highest, &words[0], &words[2], &words[1]);
	printf("%.12s\n", (const char *)words);
}

/* False if it is no such step. */
static bool take_step_with_number(const char *step, uint64_t number)
{
	if (!strcmp(step, "open"))
		open_event(number);
	else if (!strcmp(step, "pin"))
		pin(number);
	else if (!strcmp(step, "raw"))
		compare_raw((int)number);
	else
		return false;
	return true;
}

static void take_step(const char *step)
{
	if (!strcmp(step, "enable"))
		check(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0), step);
	else if (!strcmp(step, "disable"))
		check(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0), step);
	else if (!strcmp(step, "reset"))
		check(ioctl(fd, PERF_EVENT_IOC_RESET, 0), step);
	else if (!strcmp(step, "spin"))
		spin();
	else if (!strcmp(step, "generate"))
		map_for_code();
	else if (!strcmp(step, "page"))
		printf("rdpmc=%d index=%#x width=%d\n", page->cap_user_rdpmc, page->index,
		       page->pmc_width);
	else if (!strcmp(step, "compare"))
		compare();
	else if (!strcmp(step, "share"))
		show_share();
	else if (!strcmp(step, "vendor"))
		show_vendor();
	else
		exit(2);
}

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	for (int i = 1; i < argc; i++) {
		if (i + 1 < argc && take_step_with_number(argv[i], strtoull(argv[i + 1], NULL, 0)))
			i++;
		else
			take_step(argv[i]);
	}
	return 0;
}

#else

int main(void)
{
	fputs("self-counter is for x86-64\n", stderr);
	return 1;
}

#endif
