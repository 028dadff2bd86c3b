#include "verify/child.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "base/time.h"
#include "run/reaper.h"

enum {
	MOST_OUTPUT = 1 << 20
};

static const char *const placeholders[] = { "{}", "{pmu}", "{terms}", "{modifiers}" };

void child_result_free(struct child_result *result)
{
	buf_free(&result->streams[0]);
	buf_free(&result->streams[1]);
}

bool program_has(char *const *program, const char *placeholder)
{
	for (char *const *argument = program + 1; *argument; argument++)
		if (strstr(*argument, placeholder))
			return true;
	return false;
}

static char *fill(const char *argument, const struct test_case *test, struct arena *arena)
{
	const char *const values[] = { test->event, test->pmu_name, test->terms, test->modifiers };
	AUTO_BUF struct buf filled = { 0 };

	while (*argument) {
		size_t i = 0;

		while (i < ARRAY_SIZE(placeholders) && !startswith(argument, placeholders[i]))
			i++;
		if (i < ARRAY_SIZE(placeholders)) {
			buf_puts(&filled, values[i]);
			argument += strlen(placeholders[i]);
		} else {
			buf_putc(&filled, *argument++);
		}
	}
	return arena_strdup(arena, buf_text(&filled));
}

/* Gives its id, which is also that of its process group. */
static pid_t spawn(char *const *program, const struct test_case *test, int out, int errors)
{
	AUTO_ARENA struct arena arena = { 0 };
	VEC(char *) argv = { 0 };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;
	pid_t pid;

	ARENA_PUSH(&arena, &argv, *program);
	for (char *const *word = program + 1; *word; word++)
		ARENA_PUSH(&arena, &argv, fill(*word, test, &arena));
	ARENA_PUSH(&arena, &argv, NULL);
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

	const int r = posix_spawnp(&pid, *program, &actions, &attributes, argv.at, environ);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return r ? -r : pid;
}

static double now(void)
{
	return (double)monotonic_ns() / 1e9;
}

/* One read empties a pipe. */
static void collect(const struct pollfd *stream, struct buf *out)
{
	char data[1 << 16];
	const ssize_t size = stream->revents ? read(stream->fd, data, sizeof(data)) : -1;

	if (size > 0 && out->size < MOST_OUTPUT)
		buf_add(out, data, (size_t)size);
}

static int watch(pid_t pid, const int streams[2], uint64_t timeout, int lifeline,
		 struct child_result *ret, struct error *err)
{
	const double start = now();
	AUTO_FD int process = (int)syscall(SYS_pidfd_open, pid, 0);
	/* poll() looks in this order, so it never sees the exit without the last output. */
	struct pollfd fds[] = { { .fd = process, .events = POLLIN },
				{ .fd = streams[0], .events = POLLIN },
				{ .fd = streams[1], .events = POLLIN },
				{ .fd = lifeline } };

	if (process < 0)
		return error_errno(err, "can't watch the program");
	while (!fds[0].revents && !ret->timed_out) {
		const int left = (int)(((double)timeout - ret->seconds) * 1000) + 1;

		if (poll(fds, ARRAY_SIZE(fds), left) < 0 && errno != EINTR)
			return error_errno(err, "can't watch the program");
		if (fds[3].revents)
			return error_set(err, -ECANCELED, "interrupted");
		collect(&fds[1], &ret->streams[0]);
		collect(&fds[2], &ret->streams[1]);
		ret->seconds = now() - start;
		ret->timed_out = !fds[0].revents && ret->seconds >= (double)timeout;
	}
	return 0;
}

static void close_pipe(int (*ends)[2])
{
	close_fd(&(*ends)[0]);
	close_fd(&(*ends)[1]);
}

int child_run(char *const *program, const struct test_case *test, uint64_t timeout, int lifeline,
	      struct child_result *ret, struct error *err)
{
	AUTO(close_pipe) int out[2] = { -1, -1 };
	AUTO(close_pipe) int errors[2] = { -1, -1 };

	if (pipe2(out, O_CLOEXEC) < 0 || pipe2(errors, O_CLOEXEC) < 0)
		return error_errno(err, "can't make a pipe");

	const pid_t pid = spawn(program, test, out[1], errors[1]);

	if (pid < 0)
		return error_set(err, pid, "can't run '%s': %s", *program, strerror(-pid));

	/* Our ends for writing stay open, so the streams never end: only the process does. */
	const int r = watch(pid, (int[]){ out[0], errors[0] }, timeout, lifeline, ret, err);

	/* Until it is reaped, its id can't be another group's. It may have left its own. */
	kill(-pid, SIGKILL);
	kill(pid, SIGKILL);
	waitpid(pid, &ret->status, 0);
	/* One that left the process group would count towards the next case, or never end. */
	kill_descendants();
	return r;
}
