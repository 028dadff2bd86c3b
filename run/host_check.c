#include "run/host_check.h"

#include <fcntl.h>
#include <paths.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"
#include "emu/backing/host.h"
#include "emu/machine/load.h"
#include "fs/render/render.h"
#include "fs/serve/mount.h"
#include "fs/serve/overlay_mount.h"
#include "fs/serve/unmount.h"
#include "run/environment.h"
#include "run/namespace.h"
#include "run/session.h"

#define OLDEST_KERNEL "5.14"

/* As in the profile below. */
enum {
	TRIAL_TYPE = 77,
	TRIAL_COUNT = 12345
};

static const char trial_profile[] = "[pmu trial]\n"
				    "context = core\n"
				    "type = 77\n"
				    "format/event = config:0-7\n"
				    "events/ticks = event=0\n"
				    "count.ticks = 12345\n";

static int load_trial(struct machine **machine, struct tree **tree, struct error *err)
{
	const struct profile_request request = { .name = "trial", .text = trial_profile };
	const int r = machine_load(&request, machine, err);

	if (r < 0)
		return r;
	return tree_render(*machine, tree, err);
}

int host_check_kernel(struct error *found)
{
	struct utsname host;

	if (uname(&host) < 0)
		return error_errno(found, "can't tell the kernel's version");
	if (strverscmp(host.release, OLDEST_KERNEL) < 0)
		return error_set(found, -ENOSYS, "Linux %s is older than " OLDEST_KERNEL,
				 host.release);
	return error_set(found, 0, "Linux %s", host.release);
}

/* Only a booted system is sure to have it. */
int host_check_mtab(struct error *found)
{
	if (geteuid() == 0)
		return error_set(found, 0, "root unmounts without " _PATH_MOUNTED);
	if (access(_PATH_MOUNTED, F_OK) < 0)
		return error_errno(found, "fusermount3 can't unmount without " _PATH_MOUNTED);
	return error_set(found, 0, "fusermount3 has its " _PATH_MOUNTED);
}

static int try_mount(const char *directory, struct error *err)
{
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_TREE struct tree *tree = NULL;
	int r = load_trial(&machine, &tree, err);

	if (r < 0)
		return r;
	r = mount_start(machine, tree, directory, &(struct mount_options){ 0 }, err);
	if (r < 0)
		return r;
	return mount_stop(directory, err);
}

int host_check_fuse(struct error *found)
{
	const char *temporary = getenv("TMPDIR");
	AUTO_FREE char *directory = xasprintf("%s/pmufs-XXXXXX", temporary ? temporary : "/tmp");
	sigset_t all;

	/* Ctrl-C must leave no mount behind. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	if (!mkdtemp(directory))
		return error_errno(found, "not tried, for want of a directory in $TMPDIR or /tmp");

	const int r = try_mount(directory, found);

	rmdir(directory);
	if (r == 0)
		return error_set(found, 0, "this user can mount a machine");

	/* The directory's name would mean nothing to the user. */
	const char *cause = startswith(found->text, directory);

	if (cause)
		return error_set(found, r, "%s", cause + strlen(": "));
	return r;
}

int host_check_namespaces(struct error *found)
{
	AUTO_TREE struct tree *tree = tree_new();
	int r = namespace_enter(found);

	if (r < 0)
		return r;
	/* Ubuntu lets the namespace be made, and refuses only the first mount in it. */
	r = overlay_stage_files(tree, found);
	if (r < 0)
		return r;
	return error_set(found, 0, "this user can have a private /sys");
}

int host_check_sandbox(struct error *found)
{
	if (host_sandbox_refuses_events())
		return error_set(found, -EPERM,
				 "a seccomp filter, as in a container, refuses perf_event_open");
	return error_set(found, 0, "perf_event_open reaches the kernel");
}

static bool host_counts(pid_t task, int cpu)
{
	union attr attr = {
		.perf = { .type = PERF_TYPE_SOFTWARE, .disabled = 1, .exclude_kernel = 1 }
	};
	AUTO_FD int fd = host_open(&attr, task, cpu, -1, 0);

	return fd >= 0;
}

int host_check_paranoid(struct error *found)
{
	AUTO_BUF struct buf text = { 0 };

	if (io_read_file("/proc/sys/kernel/perf_event_paranoid", MAX_FILE_SIZE, &text, found) < 0 ||
	    !text.size)
		buf_puts(&text, "unknown");
	error_write(found, (struct where){ 0 }, "the level is %s; ", text_trim(text.data));
	if (!host_counts(0, -1)) {
		error_append(found, "counts will follow a clock, and sampling will be refused");
		return -EACCES;
	}
	if (!host_counts(NO_TASK, sched_getcpu())) {
		error_append(
			found,
			"CPU-wide counts will follow a clock, and CPU-wide sampling will be refused");
		return -EACCES;
	}
	error_append(found, "this user can count and sample on every CPU");
	return 0;
}

int host_check_environment(struct error *found)
{
	static const char *const names[] = { "SYSFS_PATH",   "PERF_CPUID",    "LIBPFM_FORCE_PMU",
					     "HWLOC_FSROOT", "HWLOC_XMLFILE", "HWLOC_SYNTHETIC" };
	AUTO_BUF struct buf set = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (environment_is_users(names[i]))
			buf_printf(&set, "%s%s", set.size ? ", " : "", names[i]);
	if (set.size)
		return error_set(found, -EEXIST, "tools will believe %s rather than the machine",
				 set.data);
	return error_set(found, 0, "no variable overrides the machine");
}

/* Its exit status is an errno. */
static int count_on_trial(void *data)
{
	union attr attr = { .perf = { .type = TRIAL_TYPE, .exclude_kernel = 1 } };
	AUTO_FD int fd = host_open(&attr, 0, -1, -1, 0);
	uint64_t count = 0;

	(void)data;
	if (fd < 0)
		return -fd;
	if (access("/sys/bus/event_source/devices/trial/type", R_OK) < 0 ||
	    read(fd, &count, sizeof(count)) < 0)
		return errno;
	return count == TRIAL_COUNT ? 0 : ERANGE;
}

static int run_trial(bool no_namespaces, struct error *found)
{
	const struct session_options options = { .body = count_on_trial,
						 .no_namespaces = no_namespaces };
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_TREE struct tree *tree = NULL;
	const int r = load_trial(&machine, &tree, found);

	if (r < 0)
		return r;

	const int status = session_run(machine, tree, &options, found);

	if (status < 0)
		return status;
	if (status)
		return error_set(found, -EIO, "a program could not count an emulated event: %s",
				 WIFEXITED(status) ? strerror(WEXITSTATUS(status))
						   : strsignal(WTERMSIG(status)));
	return error_set(found, 0, "a %sprogram counted an emulated event",
			 no_namespaces ? "traced " : "");
}

int host_check_run(struct error *found)
{
	return run_trial(false, found);
}

int host_check_traced_run(struct error *found)
{
	return run_trial(true, found);
}

int host_check_in_child(int (*check)(struct error *found), struct error *found)
{
	struct check_result {
		int result;
		struct error found;
	} *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			 -1, 0);

	if (shared == MAP_FAILED)
		return error_errno(found, "can't map memory");
	shared->result = error_set(&shared->found, -EINTR, "the trial was killed");
	fflush(NULL);

	const pid_t child = fork();

	if (child == 0) {
		/* The report says all that a notice would. */
		dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
		shared->result = check(found);
		shared->found = *found;
		_exit(0);
	}
	if (child < 0)
		shared->result = error_errno(&shared->found, "can't start a process");
	else
		waitpid(child, NULL, 0);

	const int r = shared->result;

	*found = shared->found;
	munmap(shared, sizeof(*shared));
	return r;
}
