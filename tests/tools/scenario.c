/*
 * scenario NAME [ARGUMENT]: plays one small story of a program that uses events, and prints what
 * it saw. It is for what probe's commands can't express, and works the same on a real kernel.
 */
#include "scenario.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

long must(long result, const char *what)
{
	if (result >= 0)
		return result;
	fprintf(stderr, "scenario: %s: %s\n", what, strerror(errno));
	exit(1);
}

int open_own(struct perf_event_attr attr, int group_fd)
{
	attr.size = sizeof(attr);
	attr.exclude_kernel = 1;
	return (int)MUST(syscall(SYS_perf_event_open, &attr, 0, -1, group_fd, 0));
}

int open_cycles(void)
{
	return open_own((struct perf_event_attr){ .type = PERF_TYPE_HARDWARE }, -1);
}

uint64_t count_of(int fd)
{
	uint64_t words[8] = { 0 };

	MUST(read(fd, words, sizeof(words)));
	return words[0];
}

static uint64_t cpu_time_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void spin_ms(uint64_t milliseconds)
{
	const uint64_t end = cpu_time_ms() + milliseconds;

	while (cpu_time_ms() < end)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}

void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET((size_t)cpu, &set);
	MUST(sched_setaffinity(0, sizeof(set), &set));
}

void in_thread(void *(*body)(void *data), void *data)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, body, data) != 0)
		must(-1, "pthread_create");
	pthread_join(thread, NULL);
}

static void do_nothing(int signal)
{
	(void)signal;
}

void start_interruptions(long microseconds)
{
	const struct timeval period = { .tv_usec = microseconds };
	const struct itimerval timer = { .it_interval = period, .it_value = period };

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = do_nothing }, NULL);
	setitimer(ITIMER_REAL, &timer, NULL);
}

int main(int argc, char **argv)
{
	const struct scenario *const lists[] = { descriptor_scenarios, task_scenarios,
						 ring_scenarios, NULL };

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (size_t i = 0; argc > 1 && lists[i]; i++)
		for (const struct scenario *scenario = lists[i]; scenario->name; scenario++)
			if (strcmp(scenario->name, argv[1]) == 0) {
				scenario->play(argc > 2 ? argv[2] : "");
				return 0;
			}
	fprintf(stderr, "usage: scenario NAME [ARGUMENT]\n");
	return 2;
}
