#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/musl.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/print.h"
#include "run/session.h"
#include "run/trace.h"

struct program_run {
	char *const *program;
	struct trace trace;
};

static int execute(void *data)
{
	const struct program_run *run = data;

	execvp(run->program[0], run->program);

	const int cause = errno;

	notice("can't run '%s': %s", run->program[0], strerror(cause));
	return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}

static void on_open(void *data, const struct open_record *record)
{
	struct program_run *run = data;

	trace_open(&run->trace, record);
}

static void print_notice(const char *text)
{
	notice("%s", text);
}

static void on_notice(void *data, const char *text)
{
	struct program_run *run = data;

	trace_notice(&run->trace, "%s", text);
}

/* Our parent must see the same death: a shell ends a loop on SIGINT only then. */
static int end_like(int status)
{
	sigset_t set;

	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	prctl(PR_SET_DUMPABLE, 0);
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(WTERMSIG(status));
	return 128 + WTERMSIG(status);
}

static int run_program(const struct arguments *arguments, struct error *err)
{
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_TREE struct tree *tree = NULL;
	const int loaded =
		load_profile_to_serve(arguments, arguments->operands.at[0], &machine, &tree, err);
	struct program_run run = {
		.program = arguments->program,
		.trace = {
			.machine = machine,
			.path = option_value(arguments, "trace"),
			.fd = -1,
			.notice = print_notice,
.notice_fd = STDERR_FILENO,
			.explain = option_given(arguments, "explain"),
			.warn_synthetic = isatty(STDERR_FILENO),
		},
	};
	const struct session_options options = {
		.body = execute,
		.data = &run,
		.opened = on_open,
		.notice = on_notice,
		.explain = run.trace.explain ? on_notice : NULL,
		.is_ending = &run.trace.is_ending,
		.cache = option_given(arguments, "cache"),
		.unprivileged = option_given(arguments, "unprivileged"),
		.no_fuse = option_given(arguments, "no-fuse"),
		.no_namespaces = option_given(arguments, "no-namespaces"),
		.tree_only = option_given(arguments, "tree-only"),
	};

	if (loaded < 0)
		return loaded;
	machine->has_host_cpuid = option_given(arguments, "host-cpuid");
	if (options.tree_only && (run.trace.path || run.trace.explain || options.unprivileged))
		return error_set(
			err, -EINVAL,
			"--tree-only leaves perf_event_open to the host, so it can't go with --trace, --explain or --unprivileged");
	if (run.trace.path) {
		run.trace.fd =
			open(run.trace.path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC,
			     DEFFILEMODE);
		if (run.trace.fd < 0)
			return error_errno(err, "can't write %s", run.trace.path);
	}

	const int status = session_run(machine, tree, &options, err);

	close_fd(&run.trace.fd);
	return status;
}

static int run_run(struct arguments *arguments)
{
	struct error err;

	if (!arguments->program) {
		fail_usage(arguments->command, "the program to run is missing; put it after '--'");
		return EXIT_CANNOT_START;
	}

	const int status = run_program(arguments, &err);

	if (status >= 0)
		return end_like(status);
	fail(&err);
	return EXIT_CANNOT_START;
}

const struct command run_command = {
	.name = "run",
	.usage = "PROFILE [OPTION]... -- PROGRAM [ARGUMENT]...",
	.summary = "Run a program on a machine: its /sys, its CPUs, its perf_event_open",
	.example = "pmufs run skylake-sp -- perf stat -a -e uncore_imc/cas_count_read/ sleep 1",
	.options =
		(const struct command_option[]){
			{ "trace", 0, "FILE", "Write a JSON line for each perf_event_open" },
			{ "explain", 0, NULL, "Say why an open is refused or a CPUID is left" },
			{ "unprivileged", 0, NULL, "Apply the machine's perf_event_paranoid" },
			{ "cache", 0, NULL, "Trade sysfs's file sizes for speed" },
			{ "no-fuse", 0, NULL, "Use a read-only copy of the tree instead of FUSE" },
			{ "no-namespaces", 0, NULL,
			  "Trace the program, as in a default container" },
			{ "host-cpuid", 0, NULL,
			  "Leave the CPUID and RDPMC instructions to the host" },
			{ "tree-only", 0, NULL,
			  "Leave perf_event_open and CPU affinity to the host" },
			{ 0 } },
	.min_operands = 1,
	.max_operands = 1,
	.takes_profile = true,
	.takes_program = true,
	.passes_status = true,
	.run = run_run,
};
