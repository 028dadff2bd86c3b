/* pmufs stays outside the program's namespaces, and serves both FUSE and the seccomp listener. */
#include "run/session.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/musl.h"
#include "emu/backing/count_file.h"
#include "emu/backing/host.h"
#include "fs/serve/energy.h"
#include "fs/serve/fuse.h"
#include "fs/serve/overlay_mount.h"
#include "run/advice.h"
#include "run/emulation.h"
#include "run/environment.h"
#include "run/host_pci.h"
#include "run/host_registers.h"
#include "run/namespace.h"
#include "run/proc_files.h"
#include "run/reaper.h"
#include "run/tracing.h"

struct session {
	const struct machine *machine;
	struct tree *tree;
	const struct session_options *options;
	struct overlay_plan plan;
	struct meters meters; /* For powercap's energy. */
	struct server *server;
	struct tracing tracing; /* It has a view only in a run without namespaces. */
	bool namespaces_were_refused;
	struct supervisor *_Atomic supervisor; /* A write to a knob reads it, in another thread. */
};

/* How the program's process tells pmufs of its set-up, before it becomes the program. */
enum setup_step {
	SETUP_FUSE,    /* With the descriptor to serve. */
	SETUP_READY,   /* With the descriptors of the emulated kernel, if there is one. */
	SETUP_REFUSED, /* The host allows no namespaces, or no mounts in them. */
	SETUP_FAILED
};

struct setup_message {
	enum setup_step step;
	pid_t program;
	struct error err; /* For the last two. */
};

/* The program's process. */

/* It closes @fds. */
static int send_step(int socket, const struct setup_message *message, struct message_fds *fds)
{
	const int r = fd_message_send(socket, message, sizeof(*message), fds);

	while (fds->n > 0)
		close(fds->at[--fds->n]);
	return r;
}

static int stage_tree(const struct session *s, int socket, struct error *err)
{
	struct message_fds fds = { 0 };

	if (!s->options->no_fuse) {
		const int fuse = overlay_stage_fuse();

		if (fuse >= 0) {
			fds.at[fds.n++] = fuse;
			send_step(socket, &(struct setup_message){ .step = SETUP_FUSE }, &fds);
			return 0;
		}
	}
	return overlay_stage_files(s->tree, err);
}

static int enter_tree(const struct session *s, int socket, struct error *err)
{
	AUTO_FREE char *working_directory = getcwd(NULL, 0);
	int r = namespace_enter(err);

	if (r < 0)
		return r;
	r = namespace_keep_pristine_mounts(working_directory, err);
	if (r < 0)
		return r;
	r = stage_tree(s, socket, err);
	if (r < 0)
		return r;
	r = overlay_apply(s->tree, &s->plan, err);
	if (r < 0)
		return r;
	host_registers_drop_capability();
	return namespace_reenter_directory(working_directory, err);
}

static bool is_traced(const struct session *s)
{
	return s->tracing.view != NULL;
}

/* A kernel that was built without user namespaces says EINVAL, and some sandboxes ENOSYS. */
static bool is_refusal(int result)
{
	return result == -EPERM || result == -EACCES || result == -ENOSPC || result == -EINVAL ||
	       result == -ENOSYS;
}

static enum setup_step enter_machine(const struct session *s, int socket, struct message_fds *fds,
				     struct error *err)
{
	const bool with_events = !s->options->tree_only;

	if (!is_traced(s)) {
		const int r = enter_tree(s, socket, err);

		if (r < 0)
			return is_refusal(r) ? SETUP_REFUSED : SETUP_FAILED;
	}
	if (with_events && emulation_enter(s->machine, is_traced(s), fds, err) < 0)
		return SETUP_FAILED;
	if (with_events && !is_traced(s))
		emulation_allow_mounts(fds);
	if (is_traced(s)) {
		host_registers_drop_capability();
		if (tracing_enter(with_events, err) < 0)
			return SETUP_FAILED;
	}
	return SETUP_READY;
}

static bool await_tracer(int socket)
{
	char go;

	return TEMP_FAILURE_RETRY(recv(socket, &go, sizeof(go), 0)) == sizeof(go);
}

static int run_child(const struct session *s, struct reaper *reaper, int socket)
{
	struct setup_message message = { .program = getpid() };
	struct message_fds fds = { 0 };

	/* This asks for the host's CPUs, so it comes before that call is trapped. */
	environment_set(s->machine, s->options->tree_only);
	message.step = enter_machine(s, socket, &fds, &message.err);
	/* This comes after the namespaces, since a change of credentials clears it. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	reaper_hold_listener(reaper, emulation_listener(&fds));
	if (send_step(socket, &message, &fds) < 0 || message.step != SETUP_READY)
		return EXIT_FAILURE;
	if (is_traced(s) && !await_tracer(socket))
		return EXIT_FAILURE;
	close(socket);

	const int status = s->options->body(s->options->data);

	fflush(NULL);
	return status;
}

/* pmufs's own process. */

static PRINTF_LIKE(2, 3) void warn(const struct session *s, const char *format, ...)
{
	char text[sizeof(struct error)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (s->options->notice)
		s->options->notice(s->options->data, text);
}

static void warn_of_failing_files(const struct session *s, const struct tree_node *node)
{
	AUTO_BUF struct buf path = { 0 };

	if (node->error && node->is_given) {
		tree_path(node, s->tree->root, &path);
		warn(s, "warning: without FUSE, /%s is empty instead of failing", buf_text(&path));
	}
	TREE_EACH(child, node)
		warn_of_failing_files(s, child);
}

static void warn_of_no_fuse(const struct session *s)
{
	warn_of_failing_files(s, s->tree->root);
	if (s->machine->shuffle && !is_traced(s))
		warn(s, "warning: without FUSE, listings are not shuffled");
}

static void turn_knob(void *data, struct knob knob, int value)
{
	struct session *s = data;

	emulation_turn_knob(s->supervisor, knob, value);
}

static int start_server(struct session *s, int fuse, struct error *err)
{
	const struct serve_options options = { .top = s->tree->root,
					       .cache = s->options->cache,
					       .listener = { .turned = turn_knob, .data = s } };

	s->server = server_new(s->machine, s->tree, &options);
	if (server_start(s->server, fuse) == 0)
		return 0;
	/* The child may be waiting for the tree, and only the end of the server frees it. */
	server_free(TAKE(s->server));
	return error_set(err, -EIO, "can't serve the tree; try --no-fuse");
}

static void tell_of_losses(const struct session *s)
{
	const char *events = "";

	if (!s->options->tree_only && supervisor_can_use_host_events())
		events = "samples are the host's, RDPMC is not offered, ";
	else if (!s->options->tree_only)
		events = "nothing is sampled, a whole CPU has only clocks, RDPMC is not offered, ";
	warn(s,
	     "namespaces are refused here, so pmufs traces the program as with --no-namespaces: %sthe machine's files are read-only, and debuggers and LeakSanitizer can't run",
	     events);
}

/* The program's process is ready, and goes on by itself unless it is to be traced. */
static int start_serving(struct session *s, int socket, pid_t program,
			 const struct message_fds *fds, struct error *err)
{
	const struct session_options *options = s->options;
	const struct supervisor_options emulation = {
		.unprivileged = options->unprivileged,
		.traced = is_traced(s) ? program : 0,
		.losses_were_told = s->namespaces_were_refused,
		.observer = { .opened = options->opened,
			      .notice = options->notice,
			      .explain = options->explain,
			      .data = options->data },
	};

	if (!s->server)
		warn_of_no_fuse(s);
	if (fds->n > 0)
		s->supervisor = emulation_start(s->machine, fds, emulation);
	if (!is_traced(s) && s->supervisor && host_sandbox_refuses_events())
		warn(s,
		     "warning: a sandbox refuses perf_event_open before pmufs can answer it; give --no-namespaces");
	if (!is_traced(s))
		return 0;
	s->tracing.supervisor = s->supervisor;
	s->tracing.lost_sight = options->lost_sight;
	s->tracing.observer = emulation.observer;

	const int r = tracing_start(&s->tracing, program, err);

	if (r < 0)
		return r;
	if (s->namespaces_were_refused)
		tell_of_losses(s);
	send(socket, "", 1, MSG_NOSIGNAL);
	return 0;
}

/* Does this process's part of each step of the child's set-up. */
static int follow_setup(struct session *s, int socket, struct error *err)
{
	struct setup_message message;
	struct message_fds fds;

	while (fd_message_receive(socket, &message, sizeof(message), &fds) == 0) {
		switch (message.step) {
		case SETUP_FUSE:
			if (start_server(s, fds.at[0], err) < 0)
				return -EIO;
			break;
		case SETUP_READY:
			return start_serving(s, socket, message.program, &fds, err);
		case SETUP_REFUSED:
			s->namespaces_were_refused = true;
			*err = message.err;
			return -EPERM;
		case SETUP_FAILED:
			*err = message.err;
			return -EPERM;
		}
	}
	/* The child was killed on the way, and its status tells so. */
	return 0;
}

static void prepare_tree(struct session *s)
{
	const struct count_reader reader = { .read = meter_read, .data = &s->meters };

	if (!s->options->cache)
		energy_make_live(s->tree, s->machine, reader);
	proc_files_add_stat(s->tree);
	proc_files_add_meminfo(s->tree, s->machine);
	if (!s->options->tree_only)
		proc_files_add_buffer_allowance(s->tree, s->machine);
	host_registers_plan(s->tree, &s->plan);
	overlay_plan_make(s->tree, &s->plan);
	host_pci_plan(s->machine, s->tree, &s->plan);
	VEC_EACH(path, &s->plan.left_out)
		warn(s, "warning: %s stays the host's: it is no part of a machine", *path);
	VEC_EACH(path, &s->plan.dropped_links)
		warn(s, "warning: the link %s is left out: it would lead to the host's files",
		     *path);
}

static int run_and_wait(struct session *s, struct error *err)
{
	struct reaper reaper;
	int ends[2];
	int r;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "can't make a socket");

	AUTO_FD int own_end = ends[0];
	AUTO_FD int childs_end = ends[1];

	fflush(NULL);
	r = reaper_fork(&reaper, childs_end,
			is_traced(s) ? overlay_view_directory(s->tracing.view) : NULL);
	if (r < 0)
		return error_set(err, r, "can't start a process: %s", strerror(-r));
	if (r == 0) {
		close_fd(&own_end);
		_exit(run_child(s, &reaper, childs_end));
	}
	close_fd(&childs_end);

	r = follow_setup(s, own_end, err);
	shutdown(own_end, SHUT_RDWR);

	atomic_bool unwatched;
	const int status =
		reaper_wait(&reaper, s->options->is_ending ? s->options->is_ending : &unwatched);

	if (r < 0)
		return r;
	return status;
}

static int run_traced(struct session *s, struct error *err)
{
	const int r =
		overlay_view_new(s->tree, &s->plan, s->machine->shuffle, &s->tracing.view, err);

	if (r < 0)
		return r;
	return run_and_wait(s, err);
}

/* Only a try tells whether namespaces work: Ubuntu refuses the first mount in one. */
static int run_in_namespaces_or_traced(struct session *s, struct error *err)
{
	const int status = run_and_wait(s, err);
	struct error second;

	if (!s->namespaces_were_refused || (s->options->is_ending && *s->options->is_ending))
		return status;
	server_free(TAKE(s->server));

	const int traced_status = run_traced(s, &second);

	if (traced_status < 0)
		error_append(err, "; " ADVICE_NAMESPACES ". Without namespaces: %s", second.text);
	return traced_status;
}

int session_run(const struct machine *machine, struct tree *tree,
		const struct session_options *options, struct error *err)
{
	struct session s = { .machine = machine,
			     .tree = tree,
			     .options = options,
			     .meters = { .machine = machine } };

	prepare_tree(&s);

	const int status =
		options->no_namespaces ? run_traced(&s, err) : run_in_namespaces_or_traced(&s, err);

	tracing_stop(&s.tracing);
	server_free(s.server);
	emulation_stop(s.supervisor);
	meters_free(&s.meters);
	overlay_plan_free(&s.plan);
	return status;
}
