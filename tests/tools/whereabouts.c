/*
 * Asks where it runs, in each way that a program can.
 *
 *   whereabouts             prints the answers
 *   whereabouts CPU...      starts a thread on each CPU in turn, while others keep asking
 */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

static atomic_bool is_done;
static atomic_long questions;

static void print_allowed(void)
{
	FILE *status = fopen("/proc/thread-self/status", "r");
	char line[4096];
	char list[sizeof(line)];

	if (!status)
		err(1, "can't open the status");
	while (fgets(line, sizeof(line), status))
		if (sscanf(line, "Cpus_allowed_list: %4095s", list) == 1)
			printf("allowed=%s\n", list);
	fclose(status);
}

static void print_answers(void)
{
	unsigned int cpu;
	unsigned int node;

	printf("sched_getcpu=%d ", sched_getcpu());
#ifdef __GLIBC__
	if (getcpu(&cpu, &node) < 0)
		err(1, "getcpu");
	printf("getcpu=%u,%u ", cpu, node);
#endif
	if (TEMP_FAILURE_RETRY(syscall(SYS_getcpu, &cpu, &node, NULL)) < 0)
		err(1, "SYS_getcpu");
	printf("syscall=%u,%u ", cpu, node);
	print_allowed();
}

static void ignore_signal(int number)
{
	(void)number;
}

/* It is in the middle of the code that pmufs changes, and is interrupted all the time. */
static void *keep_asking(void *unused)
{
	sigset_t none;

	sigemptyset(&none);
	pthread_sigmask(SIG_SETMASK, &none, NULL);
	while (!is_done) {
#ifdef __GLIBC__
		if (getcpu(NULL, NULL) < 0)
			err(1, "getcpu");
#endif
		if (sched_getcpu() < 0)
			err(1, "sched_getcpu");
		questions++;
	}
	return unused;
}

static void *move_and_ask(void *cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(strtoul(cpu, NULL, 10), &set);
	if (sched_setaffinity(0, sizeof(set), &set) < 0)
		err(1, "sched_setaffinity");
	print_answers();
	return NULL;
}

static void await_questions(long count)
{
	const long goal = questions + count;

	while (questions < goal)
		usleep(1000);
}

int main(int argc, char **argv)
{
	const struct itimerval often = { .it_interval.tv_usec = 200, .it_value.tv_usec = 200 };
	pthread_t asker;
	sigset_t alarm;

	if (argc == 1) {
		print_answers();
		return 0;
	}
	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	pthread_sigmask(SIG_BLOCK, &alarm, NULL);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore_signal }, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	pthread_create(&asker, NULL, keep_asking, NULL);
	await_questions(1);
	for (int i = 1; i < argc; i++) {
		pthread_t thread;

		pthread_create(&thread, NULL, move_and_ask, argv[i]);
		pthread_join(thread, NULL);
	}
	await_questions(200);
	is_done = true;
	pthread_join(asker, NULL);
	return 0;
}
