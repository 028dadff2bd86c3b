/*
 * bystander ROUNDS|forever
 *
 * A program that pmufs must not harm. Some of its threads use ordinary files, some open events and
 * some fork, while all take signals whose handler has no SA_RESTART. The machine's cycles must be
 * a fixed count of 1000. It prints "ready" once every thread has done a round. Any fault is a line
 * on stderr, and exit 1.
 *
 * With "forever" it expects pmufs to be killed, so a call on an event may fail. Even then, no
 * count may be wrong and no ordinary call may fail.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	THREADS = 12,
	/* Four threads hold this many files each, which fills most of a table of 1024. */
	BURST = 200,
	EVENTS_IN_A_ROUND = 20,
	CYCLES = 1000,
};

static const char content[] = "an ordinary file";
static struct stat original;
static bool runs_forever;
static int rounds;
static atomic_int started, finished;
static atomic_long signals_caught;
static pthread_barrier_t signals_ended;

static void catch_signal(int number)
{
	(void)number;
	signals_caught++;
}

/* It takes no lock of stdio, which a forked child may have inherited locked. */
static _Noreturn void fault(const char *what, const char *cause)
{
	char line[256];
	const int length = snprintf(line, sizeof(line), "bystander: %s: %s\n", what, cause);

	if (write(STDERR_FILENO, line, (size_t)length) < 0)
		abort();
	_exit(1);
}

/* Linux never interrupts these calls, so EINTR is a fault like any other. */
static int must(long result, const char *call)
{
	if (result < 0)
		fault(call, strerror(errno));
	return (int)result;
}

static void check_file(int fd)
{
	char text[sizeof(content)] = "";
	struct stat status;

	must(fstat(fd, &status), "fstat");
	if (status.st_dev != original.st_dev || status.st_ino != original.st_ino)
		fault("a file", "it was replaced");
	must(lseek(fd, 0, SEEK_SET), "lseek");
	must(read(fd, text, sizeof(text)), "read");
	if (memcmp(text, content, sizeof(content)) != 0)
		fault("a file", "it reads wrong");
}

static void use_files(void)
{
	int files[BURST];

	for (int i = 0; i < BURST; i += 4) {
		files[i] = must(open("ordinary", O_RDONLY), "open");
		files[i + 1] = must(dup(files[i]), "dup");
		files[i + 2] = must(fcntl(files[i], F_DUPFD_CLOEXEC, 0), "fcntl");
		files[i + 3] = must(open("/dev/null", O_RDONLY), "open");
		must(dup2(files[i], files[i + 3]), "dup2");
	}
	for (int i = 0; i < BURST; i++) {
		check_file(files[i]);
		must(close(files[i]), "close");
	}
}

/* Returns -1 if pmufs has been killed. */
static int open_event(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .exclude_kernel = 1 };
	const long fd = TEMP_FAILURE_RETRY(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0));

	if (fd < 0 && runs_forever)
		return -1;
	return must(fd, "perf_event_open");
}

static void check_event(int fd)
{
	uint64_t count = 0;
	const ssize_t size = TEMP_FAILURE_RETRY(read(fd, &count, sizeof(count)));

	if (size <= 0 && runs_forever)
		return;
	if (must(size, "read of an event") != sizeof(count) || count != CYCLES)
		fault("an event", "its count is wrong");
}

static void close_event(int fd)
{
	if (close(fd) < 0 && !runs_forever)
		fault("close of an event", strerror(errno));
}

static void use_events(void)
{
	for (int i = 0; i < EVENTS_IN_A_ROUND; i++) {
		const int event = open_event();

		if (event < 0)
			return;
		check_event(event);
		close_event(event);
	}
}

/* The child uses what it inherits, and opens events of its own. */
static void use_child(void)
{
	const int file = must(open("ordinary", O_RDONLY), "open");
	const int event = open_event();
	const pid_t child = must(fork(), "fork");
	int status;

	if (child == 0) {
		check_file(file);
		if (event >= 0)
			check_event(event);
		use_events();
		_exit(0);
	}
	must(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)), "waitpid");
	if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)
		fault("a child", strsignal(WTERMSIG(status)));
	if (status != 0 && !runs_forever)
		fault("a child", "it failed");
	if (event >= 0)
		close_event(event);
	must(close(file), "close");
}

static void (*const jobs[])(void) = { use_files, use_events, use_child };

static void *work(void *number)
{
	void (*const job)(void) = jobs[(uintptr_t)number % (sizeof(jobs) / sizeof(*jobs))];

	job();
	if (++started == THREADS)
		dprintf(STDOUT_FILENO, "ready\n");
	for (int round = 1; round < rounds; round++)
		job();
	/* A thread that is done goes on until all are, so that the jobs always overlap. */
	finished++;
	while (runs_forever || finished < THREADS)
		job();
	pthread_barrier_wait(&signals_ended);
	return NULL;
}

static void make_file(void)
{
	const int fd = must(open("ordinary", O_WRONLY | O_CREAT, 0600), "open");

	must(write(fd, content, sizeof(content)), "write");
	must(fstat(fd, &original), "fstat");
	must(close(fd), "close");
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];

	if (argc != 2)
		errx(2, "usage: bystander ROUNDS|forever");
	runs_forever = strcmp(argv[1], "forever") == 0;
	rounds = atoi(argv[1]);
	make_file();
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = catch_signal }, NULL);
	pthread_barrier_init(&signals_ended, NULL, THREADS + 1);
	for (uintptr_t i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, work, (void *)i) != 0)
			errx(2, "can't start a thread");
	for (unsigned int turn = 0; runs_forever || finished < THREADS; turn++) {
		pthread_kill(threads[turn % THREADS], SIGUSR1);
		usleep(100);
	}
	pthread_barrier_wait(&signals_ended);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("%ld signals\n", (long)signals_caught);
	return 0;
}
