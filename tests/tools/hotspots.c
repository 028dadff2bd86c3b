/*
 * usage: hotspots calls|sharing|private MILLISECONDS
 *
 * A program to sample, whose calls and data are known. It runs for that much CPU time, not
 * counting its start, which takes longer than that under QEMU.
 *
 * calls     main() calls outer(), which calls middle(), which calls inner(), where the time goes.
 * sharing   Two threads each add to their own counter, and both counters are in one cache line.
 * private   The same, with each counter in a line of its own.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define OWN_FUNCTION __attribute__((noinline))

enum {
	LINE_SIZE = 64,
	WORDS_IN_LINE = LINE_SIZE / sizeof(uint64_t),
	TABLE_WORDS = 4096,
	ROUNDS = 200,
	ADDITIONS = 100000,
};

volatile uint64_t table[TABLE_WORDS];
_Alignas(LINE_SIZE) volatile uint64_t counters[2 * WORDS_IN_LINE];

static long milliseconds;

static long time_used(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

OWN_FUNCTION uint64_t inner(uint64_t sum)
{
	for (size_t i = 0; i < TABLE_WORDS; i++) {
		sum += table[i];
		table[i] = sum;
	}
	return sum;
}

/* Each caller has work left after its call, which would otherwise become a jump. */
OWN_FUNCTION uint64_t middle(uint64_t sum)
{
	for (int i = 0; i < ROUNDS; i++)
		sum = inner(sum) + 1;
	return sum;
}

OWN_FUNCTION uint64_t outer(uint64_t sum)
{
	return middle(sum) * 3;
}

OWN_FUNCTION void *count_up(void *argument)
{
	volatile uint64_t *counter = &counters[(uintptr_t)argument];
	const long end = time_used() + milliseconds;

	while (time_used() < end)
		for (int i = 0; i < ADDITIONS; i++)
			*counter += 1;
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 3)
		return 2;
	milliseconds = strtol(argv[2], NULL, 10);
	if (strcmp(argv[1], "calls") == 0) {
		const long end = time_used() + milliseconds;

		while (time_used() < end)
			table[0] = outer(table[0]);
		return 0;
	}

	const uintptr_t other = strcmp(argv[1], "sharing") == 0 ? 1 : WORDS_IN_LINE;

	if (pthread_create(&thread, NULL, count_up, (void *)other) != 0)
		return 1;
	count_up(NULL);
	return pthread_join(thread, NULL) != 0;
}
