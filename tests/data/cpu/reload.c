/*
 * usage: reload LIBRARY FUNCTION
 *
 * Loads the library again and again, beside a busy thread and under a storm of signals. Prints the
 * vendor that the function gave each time, and how much the process has grown meanwhile.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

static void ignore(int signal)
{
	(void)signal;
}

static void *stay_busy(void *unused)
{
	for (;;)
		usleep(100);
	return unused;
}

static long pages(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	long size;

	if (!file || fscanf(file, "%ld", &size) != 1)
		abort();
	fclose(file);
	return size;
}

static uint32_t load_and_ask(const char *path, const char *name)
{
	void *library = dlopen(path, RTLD_NOW);
	uint32_t (*function)(long) = library ? dlsym(library, name) : NULL;

	if (!function) {
		fprintf(stderr, "%s\n", dlerror());
		exit(1);
	}

	const uint32_t vendor = function(0);

	dlclose(library);
	return vendor;
}

int main(int argc, char **argv)
{
	const struct itimerval storm = { { .tv_usec = 500 }, { .tv_usec = 500 } };
	pthread_t thread;

	if (argc != 3)
		return 2;
	pthread_create(&thread, NULL, stay_busy, NULL);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore }, NULL);
	setitimer(ITIMER_REAL, &storm, NULL);
	pages();

	const uint32_t vendor = load_and_ask(argv[1], argv[2]);
	const long before = pages();

	for (int i = 0; i < 50; i++)
		if (load_and_ask(argv[1], argv[2]) != vendor)
			return 1;
	printf("%.4s grown=%ld\n", (const char *)&vendor, pages() - before);
	return 0;
}
