#include "run/reaper.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"
#include "emu/trap/tracee.h"

static sigset_t passed_signals(void)
{
	static const int own[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS };
	sigset_t set;

	sigfillset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		sigdelset(&set, own[i]);
	return set;
}

static bool asks_to_end(int signal)
{
	return signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGQUIT;
}

static void signal_children(int signal)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings names = { 0 };

	io_list_directory("/proc", &arena, &names);
	VEC_EACH(name, &names) {
		struct lineage lineage;
		uint64_t pid;

		if (parse_u64(*name, &pid) && lineage_read((pid_t)pid, &lineage) == 0 &&
		    lineage.parent == getpid())
			kill((pid_t)pid, signal);
	}
}

/* A subreaper inherits each child's children as that one dies. */
void kill_descendants(void)
{
	while (waitpid(-1, NULL, WNOHANG) >= 0) {
		signal_children(SIGKILL);
		waitpid(-1, NULL, 0);
	}
}

struct watch_state {
	pid_t parent;
	pid_t program; /* 0 once it has ended. */
	int status;
	int ending; /* The signal for what outlives the program, once the user has asked for an end.
		     */
	bool is_stopped;
};

/* Says whether any child is left. pmufs stops for Ctrl-Z only after the program has. */
static bool reap(struct watch_state *state)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED)) > 0) {
		if (pid != state->program)
			continue;

		const bool stops = WIFSTOPPED(status) && WSTOPSIG(status) != SIGSTOP;

		if (stops || state->is_stopped)
			kill(state->parent, stops ? SIGSTOP : SIGCONT);
		state->is_stopped = stops;
		if (WIFSTOPPED(status) || WIFCONTINUED(status))
			continue;
		state->status = status;
		state->program = 0;
	}
	return pid == 0;
}

static int keep(struct watch_state state)
{
	const sigset_t set = passed_signals();

	while (reap(&state)) {
		siginfo_t info = { 0 };

		if (getppid() != state.parent) {
			kill_descendants();
			break;
		}
		if (!state.program && state.ending)
			signal_children(state.ending);

		const int signal = sigwaitinfo(&set, &info);

		/* A shell's background jobs ignore SIGINT and SIGQUIT. */
		if (asks_to_end(signal))
			state.ending = signal == SIGHUP ? SIGHUP : SIGTERM;
		/* Any other sender has signalled the whole process group, or meant us alone. */
		if (signal > 0 && signal != SIGCHLD && info.si_pid == state.parent && state.program)
			kill(state.program, signal);
	}
	return state.status;
}

static void restore_signals(const struct reaper *reaper)
{
	sigaction(SIGCHLD, &reaper->old_child_action, NULL);
	sigprocmask(SIG_SETMASK, &reaper->old_mask, NULL);
}

int reaper_fork(struct reaper *reaper, int unwanted_fd)
{
	const sigset_t set = passed_signals();
	const pid_t parent = getpid();
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return -errno;
	sigprocmask(SIG_BLOCK, &set, &reaper->old_mask);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &reaper->old_child_action);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	reaper->pid = fork();
	reaper->status_fd = ends[0];
	if (reaper->pid) {
		const int r = reaper->pid < 0 ? -errno : 1;

		close(ends[1]);
		if (r < 0) {
			close(ends[0]);
			restore_signals(reaper);
		}
		return r;
	}
	close(ends[0]);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_PDEATHSIG, SIGCHLD);

	const pid_t program = fork();

	if (program == 0) {
		close(ends[1]);
		restore_signals(reaper);
		return 0;
	}
	close(unwanted_fd);
	if (program < 0)
		_exit(1);

	const int status = keep((struct watch_state){ .parent = parent, .program = program });

	_exit(io_write_all(ends[1], &status, sizeof(status)) < 0);
}

int reaper_wait(struct reaper *reaper)
{
	const sigset_t set = passed_signals();
	int status = 0;

	while (waitpid(reaper->pid, &status, WNOHANG) == 0) {
		siginfo_t info = { 0 };
		const int signal = sigwaitinfo(&set, &info);
		/* A terminal signals the whole process group, but its hang-up only the session's
		 * leader. */
		const bool from_terminal =
			info.si_code == SI_KERNEL && (signal != SIGHUP || getsid(0) != getpid());

		if (signal > 0 && signal != SIGCHLD && !from_terminal && info.si_pid != getpid() &&
		    info.si_pid != reaper->pid)
			kill(reaper->pid, signal);
	}
	/* If the reaper was killed, that is the status, and its orphans are ours. */
	if (read(reaper->status_fd, &status, sizeof(status)) != sizeof(status))
		kill_descendants();
	close(reaper->status_fd);
	while (sigtimedwait(&set, NULL, &(struct timespec){ 0 }) > 0)
		continue;
	restore_signals(reaper);
	return status;
}
