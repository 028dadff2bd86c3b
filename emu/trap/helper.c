#include "emu/trap/helper.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void close_all_but(int first, int second)
{
	const int low = first < second ? first : second;
	const int high = first < second ? second : first;

	if (low > 0)
		syscall(SYS_close_range, 0, low - 1, 0);
	if (high > low + 1)
		syscall(SYS_close_range, low + 1, high - 1, 0);
	syscall(SYS_close_range, high + 1, ~0U, 0);
}

int helper_start(struct helper *helper, const char *name, int socket_type, int kept_fd,
		 void (*body)(int socket, int kept_fd))
{
	int ends[2];

	if (socketpair(AF_UNIX, socket_type | SOCK_CLOEXEC, 0, ends) < 0)
		return -errno;

	const pid_t pid = fork();
	const int cause = errno;

	if (pid == 0) {
		sigset_t all;

		sigfillset(&all);
		sigprocmask(SIG_SETMASK, &all, NULL);
		close_all_but(ends[1], kept_fd);
		prctl(PR_SET_NAME, name);
		body(ends[1], kept_fd);
		_exit(0);
	}
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return -cause;
	}
	*helper = (struct helper){ .pid = pid, .socket = ends[0] };
	return 0;
}

void helper_stop(struct helper *helper)
{
	if (helper->pid == 0)
		return;
	close(helper->socket);
	while (waitpid(helper->pid, NULL, 0) < 0 && errno == EINTR)
		continue;
	helper->pid = 0;
}

void hurry_this_thread(void)
{
	const int highest = -20;

	/* On Linux this is the thread's own, and not the whole process's. */
	setpriority(PRIO_PROCESS, 0, highest);
}
