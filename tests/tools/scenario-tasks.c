/* Scenarios about threads and children: their CPUs, their ids and their ends. */
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

static void print_cpus(const char *who, pid_t task)
{
	cpu_set_t set;

	MUST(sched_getaffinity(task, sizeof(set), &set));
	printf("%s:", who);
	for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &set))
			printf(" %zu", cpu);
	putchar('\n');
}

static void play_orphan(const char *argument)
{
	int parent_lives[2];
	char byte;

	if (MUST(fork()) == 0) {
		pin(atoi(argument));
		MUST(pipe(parent_lives));
		if (MUST(fork()) > 0)
			_exit(0);
		close(parent_lives[1]);
		MUST(read(parent_lives[0], &byte, 1));
		usleep(50000);
		print_cpus("orphan", 0);
		_exit(0);
	}
	wait(NULL);
}

static void *print_own_cpus_by_id(void *data)
{
	pthread_attr_t attributes;

	(void)data;
	pin(3);
	print_cpus("thread", gettid());
	print_cpus("process", getpid());
	printf("pthread_getattr_np: %d\n", pthread_getattr_np(pthread_self(), &attributes));
	return NULL;
}

static void play_ids(const char *argument)
{
	(void)argument;
	pin(2);
	in_thread(print_own_cpus_by_id, NULL);
}

/* It must run in a PID namespace of its own, where it may choose the next id. */
static void play_reused_id(const char *argument)
{
	const pid_t first = (pid_t)MUST(fork());

	(void)argument;
	if (first == 0) {
		pin(5);
		open_cycles();
		_exit(0);
	}
	wait(NULL);
	MUST(dprintf((int)MUST(open("/proc/sys/kernel/ns_last_pid", O_WRONLY)), "%d", first - 1));
	if (MUST(fork()) == 0) {
		const int fd = open_cycles();

		spin_ms(5);
		printf("%s id, %s\n", getpid() == first ? "same" : "another",
		       count_of(fd) > 0 ? "counted" : "not counted");
		print_cpus("second", 0);
		_exit(0);
	}
	wait(NULL);
}

static void *count_after_main(void *data)
{
	pthread_join(*(pthread_t *)data, NULL);
	usleep(50000);

	const int cycles = open_cycles();
	const int clock = open_own((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
							     .config = PERF_COUNT_SW_TASK_CLOCK },
				   -1);

	open_own((struct perf_event_attr){ .config = PERF_COUNT_HW_INSTRUCTIONS }, cycles);
	spin_ms(100);
	printf("%" PRIu64 " / %" PRIu64 "\n", count_of(cycles), count_of(clock));
	exit(0);
}

static void play_main_exit(const char *argument)
{
	static pthread_t main_thread;
	pthread_t worker;

	(void)argument;
	main_thread = pthread_self();
	pthread_create(&worker, NULL, count_after_main, &main_thread);
	pthread_exit(NULL);
}

static void *open_in_thread(void *data)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .exclude_kernel = 1 };

	*(int *)data = (int)MUST(syscall(SYS_perf_event_open, &attr, getpid(), -1, -1, 0));
	return NULL;
}

static const char *motion_of(int fd)
{
	const uint64_t before = count_of(fd);

	spin_ms(3);
	return count_of(fd) > before ? "runs" : "stands";
}

/* The switch is for the events that the thread opened, and not for those that count it. */
static void play_prctl(const char *argument)
{
	const int cycles = open_cycles();
	const int clock = open_own((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE }, -1);
	int foreign;

	(void)argument;
	in_thread(open_in_thread, &foreign);
	MUST(prctl(PR_TASK_PERF_EVENTS_DISABLE));
	printf("%s %s %s\n", motion_of(cycles), motion_of(clock), motion_of(foreign));
	MUST(prctl(PR_TASK_PERF_EVENTS_ENABLE));
	printf("%s %s %s\n", motion_of(cycles), motion_of(clock), motion_of(foreign));
}

const struct scenario task_scenarios[] = {
	{ .name = "orphan", .play = play_orphan },
	{ .name = "ids", .play = play_ids },
	{ .name = "reused-id", .play = play_reused_id },
	{ .name = "main-exit", .play = play_main_exit },
	{ .name = "prctl", .play = play_prctl },
	{ 0 },
};
