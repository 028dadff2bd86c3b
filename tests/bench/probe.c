/*
 * Prints the nanoseconds that one operation takes.
 *
 *   probe file PATH   open, read and close a file
 *   probe counter     read a counter of cycles
 *   probe open        open and close such a counter
 *   probe exec PATH [ARGUMENT]...
 *                     start a program, and wait for its end
 *   probe notify      make a call that a seccomp listener answers at once
 *   probe notify-sync the same, with the listener woken on the caller's CPU
 */
#include <err.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/missing.h"
#include "base/text.h"
#include "base/time.h"

enum {
	BATCHES = 11,
	CALLS_IN_BATCH = 2000,
	PROGRAMS_IN_BATCH = 1
};

static const char *path;
static char *const *command;
static int counter;

static void use_file(void)
{
	char content[4096];
	const int fd = open(path, O_RDONLY);

	if (fd < 0 || read(fd, content, sizeof(content)) <= 0 || close(fd) < 0)
		err(1, "%s", path);
}

static void run_command(void)
{
	posix_spawn_file_actions_t silence;
	int status;
	pid_t child;

	posix_spawn_file_actions_init(&silence);
	posix_spawn_file_actions_addopen(&silence, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	if (posix_spawn(&child, command[0], &silence, NULL, command, environ) != 0 ||
	    waitpid(child, &status, 0) < 0 || status != 0)
		errx(1, "%s failed", command[0]);
	posix_spawn_file_actions_destroy(&silence);
}

static void use_counter(void)
{
	uint64_t count;

	if (read(counter, &count, sizeof(count)) != sizeof(count))
		err(1, "read");
}

static void use_listener(void)
{
	if (syscall(SYS_getpgid, 0) != 0)
		errx(1, "the listener did not answer");
}

static void open_counter(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .exclude_kernel = 1 };

	counter = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	if (counter < 0)
		err(1, "perf_event_open");
}

static void open_and_close_counter(void)
{
	open_counter();
	if (close(counter) < 0)
		err(1, "close");
}

static void start_listener(bool wakes_in_place)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getpgid, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog filter = { .len = ARRAY_SIZE(steps), .filter = steps };

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);

	AUTO_FD int listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
					    SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);

	if (listener < 0)
		err(1, "seccomp");
	if (wakes_in_place)
		ioctl(listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
	if (fork())
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (;;) {
		struct seccomp_notif call = { 0 };

		if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
			_exit(1);
		ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
		      &(struct seccomp_notif_resp){ .id = call.id });
	}
}

static int compare_times(const void *a, const void *b)
{
	const uint64_t first = *(const uint64_t *)a;
	const uint64_t second = *(const uint64_t *)b;

	if (first < second)
		return -1;
	if (first > second)
		return 1;
	return 0;
}

/* The median batch leaves out the cold start and a busy moment alike. */
static int report(void (*operation)(void), int batch_size)
{
	uint64_t times[BATCHES];

	for (int batch = 0; batch < BATCHES; batch++) {
		const uint64_t start = monotonic_ns();

		for (int i = 0; i < batch_size; i++)
			operation();
		times[batch] = monotonic_ns() - start;
	}
	qsort(times, BATCHES, sizeof(*times), compare_times);

	const uint64_t median = times[BATCHES / 2];

	printf("%.1f\n", (double)median / batch_size);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc == 3 && streq(argv[1], "file")) {
		path = argv[2];
		return report(use_file, CALLS_IN_BATCH);
	}
	if (argc >= 3 && streq(argv[1], "exec")) {
		command = argv + 2;
		return report(run_command, PROGRAMS_IN_BATCH);
	}
	if (argc == 2 && streq(argv[1], "counter")) {
		open_counter();
		return report(use_counter, CALLS_IN_BATCH);
	}
	if (argc == 2 && streq(argv[1], "open"))
		return report(open_and_close_counter, CALLS_IN_BATCH);
	if (argc == 2 && (streq(argv[1], "notify") || streq(argv[1], "notify-sync"))) {
		start_listener(streq(argv[1], "notify-sync"));
		return report(use_listener, CALLS_IN_BATCH);
	}
	errx(2, "usage: probe file PATH | exec PATH... | counter | open | notify | notify-sync");
}
