#include "run/reaper_process.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd_message.h"
#include "base/time.h"
#include "run/descendants.h"
#include "run/process_stat.h"

#define REAPER_NAME "reaper"

/* Requests to end that come closer together than this count as one, as timeout(1)'s two do. */
#define GRACE_NS NS_PER_SECOND

struct job {
	pid_t pmufs;
	pid_t program; /* 0 once it has ended. */
	int status;

	pid_t stopped;        /* The child whose stop pmufs has followed, or 0. */
	bool program_stopped; /* By any signal. */
	bool stop_requested;  /* Ctrl-Z or the like has come since the program last continued. */

	int ending;           /* The signal for what outlives the program, once an end is asked. */
	struct pid_list told; /* Those that have had it. */
	uint64_t first_told_ns;
};

bool signal_asks_to_end(int signal)
{
	return signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGQUIT;
}

static bool is_job_control_stop(int signal)
{
	return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

/*
 * "pkill pmufs" would otherwise signal both pmufs and the reaper. That looks like a signal to the
 * whole process group, so the program would never get it.
 */
static void change_name(void)
{
	const uint64_t start = process_stat_field("self", STAT_ARG_START);
	const uint64_t end = process_stat_field("self", STAT_ARG_END);
	char *arguments = (char *)(uintptr_t)start;

	prctl(PR_SET_NAME, REAPER_NAME);
	if (start == 0 || end <= start)
		return;
	memset(arguments, 0, (size_t)(end - start));
	snprintf(arguments, (size_t)(end - start), REAPER_NAME);
}

/* The shell waits for pmufs, so it gets the terminal back only when that stops too. */
static void stop_pmufs(struct job *job, pid_t child)
{
	job->stopped = child;
	kill(job->pmufs, SIGSTOP);
}

static void continue_pmufs(struct job *job)
{
	job->stopped = 0;
	kill(job->pmufs, SIGCONT);
}

static void on_child_stopped(struct job *job, pid_t child, int signal)
{
	if (child == job->program) {
		job->program_stopped = true;
		/*
		 * Some programs, such as top, answer Ctrl-Z with SIGSTOP. After any other SIGSTOP,
		 * pmufs must go on serving the program's children.
		 */
		if (is_job_control_stop(signal) || job->stop_requested)
			stop_pmufs(job, child);
	} else if (!job->program && is_job_control_stop(signal) && getpgid(child) == getpgrp()) {
		stop_pmufs(job, child);
	}
}

static void forget_child(struct pid_list *list, pid_t child)
{
	VEC_EACH(pid, list)
		if (*pid == child)
			*pid = list->at[--list->n];
}

/* Says whether any child is left. */
static bool reap(struct job *job)
{
	int status;
	pid_t child;

	while ((child = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED)) > 0) {
		if (WIFSTOPPED(status)) {
			on_child_stopped(job, child, WSTOPSIG(status));
			continue;
		}
		if (child == job->stopped)
			continue_pmufs(job);
		if (child == job->program)
			job->program_stopped = job->stop_requested = false;
		if (WIFCONTINUED(status))
			continue;
		forget_child(&job->told, child);
		if (child == job->program) {
			job->status = status;
			job->program = 0;
		}
	}
	return child == 0;
}

static bool was_told(const struct job *job, pid_t child)
{
	VEC_EACH(pid, &job->told)
		if (*pid == child)
			return true;
	return false;
}

static void tell_children_to_end(struct job *job)
{
	AUTO_VEC struct pid_list children = list_children();

	if (!job->first_told_ns)
		job->first_told_ns = monotonic_ns();
	VEC_EACH(child, &children) {
		if (was_told(job, *child))
			continue;
		VEC_PUSH(&job->told, *child);
		kill(*child, job->ending);
		/* A stopped process would hold the signal for ever. */
		kill(*child, SIGCONT);
	}
}

/*
 * The reaper is in pmufs's process group, and leaves its own signals pending. So it holds a copy
 * of each one that went to the whole group. The copy is never late, since Linux signals a group's
 * newest member first.
 */
static bool went_to_group(const siginfo_t *passed)
{
	siginfo_t own;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, passed->si_signo);
	while (sigtimedwait(&set, &own, &(struct timespec){ 0 }) > 0)
		if (own.si_pid == passed->si_pid && own.si_code == passed->si_code)
			return true;
	return false;
}

/*
 * SIGCONT to the group takes away the reaper's copy of a stop signal. If pmufs's copy is passed on
 * only after that, it looks like a new signal to pmufs alone, and would stop the program again.
 */
static bool group_has_continued(void)
{
	sigset_t pending;

	sigpending(&pending);
	return sigismember(&pending, SIGCONT);
}

static void pass_to_program(const struct job *job, const siginfo_t *info, bool to_group)
{
	const pid_t group = getpgid(job->program);
	const int signal = info->si_signo;

	if (to_group && group == job->program) {
		/* It has made its own group, as timeout(1) does. Without pmufs, that is the job's.
		 */
		kill(-group, signal);
	} else if (to_group && group == getpgrp()) {
		/* It has its own copy, unless ours was an old one. */
		if (signal == SIGCONT && job->program_stopped)
			kill(job->program, signal);
	} else if (info->si_code == SI_QUEUE) {
		sigqueue(job->program, signal, info->si_value);
	} else {
		kill(job->program, signal);
	}
}

static void on_signal(struct job *job, const siginfo_t *info)
{
	const bool to_group = went_to_group(info);
	const int signal = info->si_signo;

	if (signal_asks_to_end(signal)) {
		/* What ignored the first request must not hold the terminal. */
		if (job->first_told_ns && monotonic_ns() - job->first_told_ns > GRACE_NS)
			kill_descendants();
		/* A shell's background jobs ignore SIGINT and SIGQUIT. */
		job->ending = signal == SIGHUP ? SIGHUP : SIGTERM;
	}
	if (!job->program)
		return;
	if (is_job_control_stop(signal) && group_has_continued())
		return;
	pass_to_program(job, info, to_group);
	if (is_job_control_stop(signal)) {
		job->stop_requested = true;
		if (job->program_stopped && !job->stopped)
			stop_pmufs(job, job->program);
	}
}

/* Left in the socket, it would count against the user's limit on descriptors in flight. */
static void take_listener(int *socket)
{
	struct message_fds held;
	char nothing;

	fd_message_receive(*socket, &nothing, sizeof(nothing), &held);
	close_fd(socket);
}

void reaper_process_run(pid_t pmufs, pid_t program, int socket, int listener_socket)
{
	struct job job = { .pmufs = pmufs, .program = program };
	sigset_t child_signal;

	change_name();
	sigemptyset(&child_signal);
	sigaddset(&child_signal, SIGCHLD);

	AUTO_FD int children = signalfd(-1, &child_signal, SFD_CLOEXEC | SFD_NONBLOCK);
	struct pollfd sources[] = { { .fd = socket, .events = POLLIN },
				    { .fd = children, .events = POLLIN },
				    { .fd = listener_socket, .events = POLLIN } };

	while (children >= 0 && reap(&job)) {
		siginfo_t info;

		if (!job.program && job.ending)
			tell_children_to_end(&job);
		if (poll(sources, ARRAY_SIZE(sources), -1) < 0)
			continue;
		if (sources[1].revents) {
			/* The children come first, so that a signal meets their present state. */
			sigtimedwait(&child_signal, NULL, &(struct timespec){ 0 });
			continue;
		}
		if (sources[2].revents) {
			take_listener(&sources[2].fd);
			continue;
		}
		/* The socket ends when pmufs is killed. */
		if (recv(socket, &info, sizeof(info), 0) != sizeof(info))
			break;
		on_signal(&job, &info);
	}
	kill_descendants();
	if (!job.program)
		send(socket, &job.status, sizeof(job.status), MSG_NOSIGNAL);
	free(job.told.at);
}
