#include "run/reaper.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd_message.h"
#include "base/io.h"
#include "run/reaper_process.h"

/* All but those that tell of a crash of our own. */
static sigset_t passed_signals(void)
{
	static const int own[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS };
	sigset_t set;

	sigfillset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		sigdelset(&set, own[i]);
	return set;
}

static void discard_pending_signals(void)
{
	const sigset_t set = passed_signals();

	while (sigtimedwait(&set, NULL, &(struct timespec){ 0 }) > 0)
		continue;
}

static void restore_signals(const struct reaper *reaper)
{
	sigaction(SIGCHLD, &reaper->old_child_action, NULL);
	sigprocmask(SIG_SETMASK, &reaper->old_mask, NULL);
}

int reaper_fork(struct reaper *reaper, int unwanted_fd, const char *directory)
{
	const sigset_t set = passed_signals();
	const pid_t pmufs = getpid();
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return -errno;

	AUTO_FD int pmufs_end = ends[0];
	AUTO_FD int reapers_end = ends[1];

	sigprocmask(SIG_BLOCK, &set, &reaper->old_mask);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &reaper->old_child_action);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	reaper->pid = fork();
	if (reaper->pid < 0) {
		const int r = -errno;

		restore_signals(reaper);
		return r;
	}
	if (reaper->pid > 0) {
		reaper->socket = TAKE_FD(pmufs_end);
		return 1;
	}

	close_fd(&pmufs_end);
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	int listener_ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, listener_ends) < 0)
		_exit(EXIT_FAILURE);

	const pid_t program = fork();

	if (program < 0)
		_exit(EXIT_FAILURE);
	if (program == 0) {
		close(listener_ends[0]);
		reaper->socket = listener_ends[1];
		restore_signals(reaper);
		return 0;
	}
	close(listener_ends[1]);
	close(unwanted_fd);
	/* What came before the fork did not reach the program, so pmufs's copy must be passed on.
	 */
	discard_pending_signals();
	reaper_process_run(pmufs, program, reapers_end, listener_ends[0]);
	if (directory)
		io_remove_tree(directory);
	/* pmufs takes this status only if the reaper had none of the program to send. */
	_exit(EXIT_FAILURE);
}

void reaper_hold_listener(struct reaper *reaper, int listener)
{
	const struct message_fds fds = { .at = { listener }, .n = 1 };

	if (listener >= 0)
		fd_message_send(reaper->socket, "", 1, &fds);
	close_fd(&reaper->socket);
}

int reaper_wait(struct reaper *reaper, atomic_bool *is_ending)
{
	const sigset_t set = passed_signals();
	int status = 0;

	while (waitpid(reaper->pid, &status, WNOHANG) == 0) {
		siginfo_t info = { 0 };
		const int signal = sigwaitinfo(&set, &info);

		if (signal <= 0 || signal == SIGCHLD || info.si_pid == getpid() ||
		    info.si_pid == reaper->pid)
			continue;
		if (signal_asks_to_end(signal))
			*is_ending = true;
		send(reaper->socket, &info, sizeof(info), MSG_NOSIGNAL);
	}

	/* The reaper may have left signals unread, and the first read then tells of those. */
	ssize_t size = recv(reaper->socket, &status, sizeof(status), 0);

	if (size < 0 && errno == ECONNRESET)
		size = recv(reaper->socket, &status, sizeof(status), 0);
	/* If the reaper was killed, that is the status, and its orphans are ours. */
	if (size != sizeof(status))
		kill_descendants();
	if (WIFSIGNALED(status))
		*is_ending = true;
	close(reaper->socket);
	discard_pending_signals();
	restore_signals(reaper);
	return status;
}
