/*
 * Under "pmufs run": 64 threads open, read and close events and files of the tree, while signals
 * rain on them. The machine's cycles must be a fixed count of 1000. Any wrong result is exit 1.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"

enum {
	THREADS = 64,
	ROUNDS = 100,
	CYCLES = 1000
};

static atomic_int working = THREADS;
static atomic_long caught;
static pthread_barrier_t done;

static void catch_signal(int number)
{
	(void)number;
	caught++;
}

static void use_event_and_file(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .exclude_kernel = 1 };
	const int file = (int)TEMP_FAILURE_RETRY(open("/sys/devices/cpu/type", O_RDONLY));
	const int event =
		(int)TEMP_FAILURE_RETRY(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0));
	char type[8] = { 0 };
	uint64_t count = 0;

	if (file < 0)
		err(1, "can't open the file");
	if (event < 0)
		err(1, "can't open the event");
	if (TEMP_FAILURE_RETRY(read(event, &count, sizeof(count))) != sizeof(count) ||
	    count != CYCLES)
		err(1, "the event reads %llu", (unsigned long long)count);
	if (TEMP_FAILURE_RETRY(read(file, type, sizeof(type) - 1)) < 0 || !streq(type, "4\n"))
		err(1, "the file reads '%s'", type);
	if (close(event) < 0 || close(file) < 0)
		err(1, "close");
}

static void *work(void *unused)
{
	for (int round = 0; round < ROUNDS; round++)
		use_event_and_file();
	working--;
	pthread_barrier_wait(&done);
	return unused;
}

static int count_descriptors(void)
{
	int count = 0;

	for (int fd = 0; fd < MIN(getdtablesize(), 1 << 16); fd++)
		if (fcntl(fd, F_GETFD) >= 0)
			count++;
	return count;
}

int main(void)
{
	const int before = count_descriptors();
	pthread_t threads[THREADS];

	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = catch_signal }, NULL);
	sigaction(SIGUSR2,
		  &(struct sigaction){ .sa_handler = catch_signal, .sa_flags = SA_RESTART }, NULL);
	pthread_barrier_init(&done, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, work, NULL))
			errx(1, "can't start a thread");
	for (unsigned int turn = 0; working; turn++) {
		pthread_kill(threads[turn % THREADS], turn % 3 ? SIGUSR1 : SIGUSR2);
		usleep(20);
	}
	pthread_barrier_wait(&done);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	if (count_descriptors() != before)
		errx(1, "%d descriptors leaked", count_descriptors() - before);
	printf("%d rounds, %ld signals\n", THREADS * ROUNDS, (long)caught);
	return 0;
}
