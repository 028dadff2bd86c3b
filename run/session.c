/* pmufs stays outside the program's namespaces, and serves both FUSE and the seccomp listener. */
#include "run/session.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/print.h"
#include "emu/backing/host.h"
#include "emu/trap/supervisor.h"
#include "fs/render/proc_stat.h"
#include "fs/serve/fuse.h"
#include "fs/serve/overlay.h"
#include "run/advice.h"
#include "run/reaper.h"
#include "run/setup_message.h"

struct session {
	const struct machine *machine;
	struct tree *tree;
	const struct session_options *options;
	struct graft graft;
	int floor;
	struct server *server;
	struct supervisor *_Atomic supervisor;
};

#if defined(__x86_64__) || defined(__i386__)
#define HOST_CPUID_HAS_FOUR_PARTS true
#else
#define HOST_CPUID_HAS_FOUR_PARTS false
#endif

/* For tools that ask the CPU itself. What the user has set stays. */
static void set_identity(const struct machine *machine)
{
	/*
	 * A perf built for x86 complains of any other form, once for each model that it knows. With
	 * none at all, it would add the host's vendor events to the machine.
	 */
	const bool pads = HOST_CPUID_HAS_FOUR_PARTS && !strchr(machine->cpuid, '-');
	AUTO_FREE char *cpuid =
		xasprintf("%s%s", *machine->cpuid ? machine->cpuid : "none", pads ? "-0-0-0" : "");

	if (*machine->cpuid || pads)
		setenv("PERF_CPUID", cpuid, 0);
	if (*machine->libpfm)
		setenv("LIBPFM_FORCE_PMU", machine->libpfm, 0);
	/* hwloc would cut the machine down to the host's cpuset, and libudev wants real sysfs. */
	setenv("HWLOC_ALLOW", "all", 0);
	setenv("SYSTEMD_DEVICE_VERIFY_SYSFS", "0", 0);
}

static int enter_tree(const struct session *s, int socket, struct error *err)
{
	int r = graft_unshare(err);

	if (r == 0) {
		AUTO_FD int fuse = s->options->no_fuse ? -1 : graft_stage_fuse();

		channel_send(socket,
			     &(struct report){ .kind = fuse < 0 ? REPORT_NO_FUSE : REPORT_FUSE },
			     fuse);
		r = fuse < 0 ? graft_stage_files(s->tree, err) : 0;
	}
	r = r ?: graft_apply(s->tree, &s->graft, err);
	if (r == -EPERM || r == -EACCES || r == -ENOSPC)
		error_append(err, "; " ADVICE_NAMESPACES);
	return r;
}

static int enter_kernel(const struct session *s, int *listener, struct error *err)
{
	const int r = supervisor_check_host();

	if (r < 0)
		return error_set(err, r, "can't use kcmp: %s; " ADVICE_KCMP, strerror(-r));
	supervisor_pin_self(s->machine);
	*listener = filter_install(s->floor);
	if (*listener < 0)
		return error_set(err, *listener,
				 "can't listen to system calls: %s; " ADVICE_SECCOMP,
				 strerror(-*listener));
	return 0;
}

static int run_child(const struct session *s, int socket)
{
	struct report report = { .kind = REPORT_READY };
	int listener = -1;

	if (enter_tree(s, socket, &report.err) < 0 ||
	    (!s->options->tree_only && enter_kernel(s, &listener, &report.err) < 0))
		report.kind = REPORT_FAILED;
	/* After the namespaces, since a change of credentials clears it. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (channel_send(socket, &report, listener) < 0 || report.kind == REPORT_FAILED)
		return EXIT_CANNOT_START;
	close_fd(&listener);
	close(socket);
	set_identity(s->machine);

	const int status = s->options->body(s->options->data);

	fflush(NULL);
	return status;
}

static int generate_stat(void *data, const struct tree_node *file, struct buf *out)
{
	(void)file;
	return procstat_print(((const struct session *)data)->tree, out);
}

static void turn_knob(void *data, struct knob knob, int value)
{
	struct session *s = data;

	if (s->supervisor)
		supervisor_turn_knob(s->supervisor, knob, value);
}

static void pass_notice(void *data, const char *text)
{
	(void)data;
	notice("%s", text);
}

static void warn_of_failing_files(const struct tree_node *node)
{
	AUTO_BUF struct buf path = { 0 };

	if (node->error && node->is_given) {
		tree_path(node, NULL, &path);
		notice("warning: without FUSE, /%s is empty instead of failing", buf_text(&path));
	}
	TREE_EACH(child, node)
		warn_of_failing_files(child);
}

/* Each open event may cost us a share of a descriptor. The program keeps its own limit. */
static void raise_file_limit(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

static int attend(struct session *s, int socket, struct error *err)
{
	const struct session_options *options = s->options;
	struct report report;
	int fd;

	while (channel_receive(socket, &report, &fd) == 0) {
		if (report.kind == REPORT_FAILED) {
			*err = report.err;
			return -EPERM;
		}
		if (report.kind == REPORT_FUSE) {
			s->server = server_new(
				s->machine, s->tree,
				&(struct serve_options){ s->tree->root,
							 options->cache,
							 { generate_stat, turn_knob, s } });
			if (server_start(s->server, fd) < 0) {
				server_free(TAKE(s->server));
				return error_set(err, -EIO, "can't serve the tree; try --no-fuse");
			}
		} else if (report.kind == REPORT_NO_FUSE) {
			warn_of_failing_files(s->tree->root);
			if (s->machine->shuffle)
				notice("warning: without FUSE, listings are not shuffled");
		} else {
			if (fd >= 0)
				s->supervisor = supervisor_start(
					s->machine,
					&(struct supervisor_options){
						fd,
						s->floor,
						options->unprivileged,
						{ options->opened, pass_notice, options->data } });
			return 0;
		}
	}
	/* The child was killed on the way, and its status tells so. */
	return 0;
}

static void add_stat(struct tree *tree)
{
	struct tree_node *stat = tree_make(tree, tree->root, "proc/stat", TREE_FILE);
	AUTO_BUF struct buf now = { 0 };

	procstat_print(tree, &now);
	tree_set_data(tree, stat, now.data, now.size);
	stat->generator = 1;
}

/* perf sizes its buffers by this file, and maps one for each of the machine's CPUs. */
static void add_buffer_allowance(struct tree *tree, const struct machine *machine)
{
	const uint64_t allowance =
		host_buffer_allowance_kb(cpuset_count(&machine->topology.online));
	AUTO_FREE char *line = xasprintf("%" PRIu64 "\n", allowance);

	if (allowance)
		tree_set_data(tree,
			      tree_make(tree, tree->root, "proc/sys/kernel/perf_event_mlock_kb",
					TREE_FILE),
			      line, strlen(line));
}

int session_run(const struct machine *machine, struct tree *tree,
		const struct session_options *options, struct error *err)
{
	struct session s = {
		.machine = machine, .tree = tree, .options = options, .floor = filter_floor()
	};
	struct reaper reaper;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "can't make a socket");
	add_stat(tree);
	if (!options->tree_only)
		add_buffer_allowance(tree, machine);
	graft_plan(tree, &s.graft);
	VEC_EACH(path, &s.graft.left_out)
		notice("warning: %s stays the host's: it is no part of a machine", *path);
	fflush(NULL);

	int r = reaper_fork(&reaper, ends[1]);

	close(ends[r != 0]);
	if (r == 0)
		_exit(run_child(&s, ends[1]));
	if (r < 0) {
		r = error_set(err, r, "can't start a process: %s", strerror(-r));
	} else {
		raise_file_limit();
		r = attend(&s, ends[0], err);
		shutdown(ends[0], SHUT_RDWR);

		const int status = reaper_wait(&reaper);

		r = r ?: status;
	}
	close(ends[0]);
	server_free(s.server);
	supervisor_stop(s.supervisor);
	graft_free(&s.graft);
	return r;
}
