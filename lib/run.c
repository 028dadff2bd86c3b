/*
 * session_run() needs a process with one thread and no other child, and it changes that process's
 * limits and signals. The caller's can't be such a one, so a fork of it runs the session.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "base/musl.h"
#include "base/text.h"
#include "lib/handle.h"
#include "run/session.h"
#include "run/trace.h"

/* In memory that the caller shares with its forks. */
struct run_ending {
	int result; /* The program's wait status, or a negative errno with @err. */
	struct error err;
	int exec_errno;
};

struct library_run {
	int (*function)(void *data); /* If NULL, @argv is executed. */
	void *data;
	const char *const *argv;
	unsigned int flags;
	struct trace trace;
	struct run_ending *ending;
};

/* Set only in the fork. The trace's callback has no argument that could carry it. */
static int warnings_fd = -1;

static void write_warning(const char *text)
{
	const char *warning = startswith(text, "warning: ");

	dprintf(warnings_fd, "%s\n", warning ? warning : text);
}

static void on_notice(void *data, const char *text)
{
	(void)data;
	write_warning(text);
}

static void on_open(void *data, const struct open_record *record)
{
	struct library_run *run = data;

	trace_open(&run->trace, record);
}

static int enter_program(void *data)
{
	const struct library_run *run = data;

	if (run->function)
		return run->function(run->data);
	execvp(run->argv[0], (char *const *)run->argv);
	run->ending->exec_errno = errno;
	return EXIT_FAILURE;
}

static _Noreturn void serve(const struct pmufs *machine, struct library_run *run, int warnings)
{
	const struct session_options options = {
		.body = enter_program,
		.data = run,
		.opened = on_open,
		.notice = on_notice,
		.is_ending = &run->trace.is_ending,
		.unprivileged = run->flags & PMUFS_RUN_UNPRIVILEGED,
		.no_fuse = run->flags & PMUFS_RUN_NO_FUSE,
		.no_namespaces = run->flags & PMUFS_RUN_NO_NAMESPACES,
		.tree_only = run->flags & PMUFS_RUN_TREE_ONLY,
	};

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	warnings_fd = warnings;
	run->trace.machine = machine->machine;
	run->trace.notice = write_warning;
	run->trace.notice_fd = warnings;
	run->ending->result =
		session_run(machine->machine, machine->tree, &options, &run->ending->err);
	_exit(0);
}

static void keep_warnings(struct pmufs *machine, int warnings)
{
	AUTO_BUF struct buf all = { 0 };

	if (lseek(warnings, 0, SEEK_SET) < 0 || io_read_fd(warnings, INT32_MAX, &all) < 0)
		return;
	for (char *rest = all.data, *line; rest && (line = text_next(&rest, "\n"));)
		handle_add_warning(machine, line);
}

static int fork_and_wait(struct pmufs *machine, struct library_run *run, struct error *err)
{
	struct run_ending *ending = run->ending;
	AUTO_FD int warnings = memfd_create("warnings", MFD_CLOEXEC);

	if (warnings < 0)
		return error_errno(err, "can't make a file in memory");
	ending->result = error_set(&ending->err, -EINTR, "the run was killed before its end");
	/* Or else the forks would write what is in the caller's buffers again. */
	fflush(NULL);

	const pid_t pid = fork();

	if (pid < 0)
		return error_errno(err, "can't start a process");
	if (pid == 0)
		serve(machine, run, warnings);
	/* If the caller ignores SIGCHLD this fails, but only once the fork has ended. */
	TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	keep_warnings(machine, warnings);
	if (run->argv && ending->exec_errno)
		return error_set(err, -ending->exec_errno, "can't run '%s': %s", run->argv[0],
				 strerror(ending->exec_errno));
	*err = ending->err;
	return ending->result;
}

static int run_on(struct pmufs *machine, struct library_run *run, struct error *err)
{
	const unsigned int known = PMUFS_RUN_UNPRIVILEGED | PMUFS_RUN_NO_FUSE |
				   PMUFS_RUN_TREE_ONLY | PMUFS_RUN_NO_NAMESPACES;
	const char *path = run->trace.path;
	AUTO_FD int trace = -1;

	if (!run->function && (!run->argv || !run->argv[0]))
		return error_set(err, -EINVAL, "there is nothing to run");
	if (run->flags & ~known)
		return error_set(err, -EINVAL, "unknown flags %#x", run->flags);
	if ((run->flags & PMUFS_RUN_TREE_ONLY) && (path || (run->flags & PMUFS_RUN_UNPRIVILEGED)))
		return error_set(
			err, -EINVAL,
			"PMUFS_RUN_TREE_ONLY leaves perf_event_open to the host, so it can't go with a trace or PMUFS_RUN_UNPRIVILEGED");
	if (path) {
		trace = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC,
			     DEFFILEMODE);
		if (trace < 0)
			return error_errno(err, "can't write %s", path);
	}
	run->trace.fd = trace;
	run->ending = mmap(NULL, sizeof(*run->ending), PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (run->ending == MAP_FAILED)
		return error_errno(err, "can't share memory");

	const int result = fork_and_wait(machine, run, err);

	munmap(run->ending, sizeof(*run->ending));
	return result;
}

int pmufs_run(struct pmufs *machine, const char *const argv[], const char *trace,
	      unsigned int flags, struct pmufs_error *error)
{
	struct library_run run = { .argv = argv, .flags = flags, .trace.path = trace };
	struct error err;

	return publish_error(run_on(machine, &run, &err), &err, error);
}

int pmufs_run_function(struct pmufs *machine, int (*function)(void *data), void *data,
		       const char *trace, unsigned int flags, struct pmufs_error *error)
{
	struct library_run run = {
		.function = function, .data = data, .flags = flags, .trace.path = trace
	};
	struct error err;

	return publish_error(run_on(machine, &run, &err), &err, error);
}
