#include "fs/serve/daemon.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "base/musl.h"

enum {
	READY_FD = 3,
	LONGEST_MESSAGE = 255
};

/* A daemon keeps none of its caller's files: an open pipe would hold up the caller's reader. */
static void replace_files(int ready_fd, int messages_fd)
{
	const int ready = fcntl(ready_fd, F_DUPFD, READY_FD + 1);

	dup2(messages_fd, STDERR_FILENO);
	dup2(open("/dev/null", O_RDWR), STDIN_FILENO);
	dup2(STDIN_FILENO, STDOUT_FILENO);
	dup3(ready, READY_FD, O_CLOEXEC);
	closefrom(READY_FD + 1);
}

static void reset_signals(void)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
}

int daemon_start(int (*body)(void *data, int ready_fd), void *data, struct buf *messages)
{
	AUTO_FD int messages_fd = memfd_create("messages", MFD_CLOEXEC);
	AUTO_BUF struct buf answer = { 0 };
	int ends[2];

	if (messages_fd < 0 || pipe2(ends, O_CLOEXEC) < 0)
		return -errno;

	AUTO_FD int reading_end = ends[0];
	AUTO_FD int writing_end = ends[1];
	const pid_t child = fork();

	if (child < 0)
		return -errno;
	if (child == 0) {
		replace_files(writing_end, messages_fd);
		reset_signals();
		if (setsid() < 0 || chdir("/") < 0 || fork() != 0)
			_exit(EXIT_SUCCESS);
		_exit(body(data, READY_FD) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
	}
	close_fd(&writing_end);
	TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	io_read_fd(reading_end, 1, &answer);

	char text[LONGEST_MESSAGE];
	const ssize_t length = pread(messages_fd, text, sizeof(text), 0);

	if (length > 0)
		buf_add(messages, text, (size_t)length);
	return answer.size ? 0 : -ECHILD;
}

void daemon_report_ready(int ready_fd)
{
	io_write_all(ready_fd, "", 1);
	close(ready_fd);
}
