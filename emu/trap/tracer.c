#include "emu/trap/tracer.h"

#include <errno.h>
#include <semaphore.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "emu/backing/process.h"
#include "emu/trap/traced_calls.h"
#include "emu/trap/traced_files.h"
#include "emu/trap/workers.h"

#define TRACE_OPTIONS                                                         \
	(PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | \
	 PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL)
/* Only this thread's tracees: the other threads have children of their own to wait for. */
#define OWN_TRACEES (__WALL | __WNOTHREAD)

enum {
	/* What PTRACE_O_TRACESYSGOOD makes of the stops at the start and the end of a call. */
	CALL_STOP = SIGTRAP | 0x80
};

/* The page of a thread that has ended, which the next one of its process can have. */
struct spare_page {
	pid_t process;
	uint64_t address;
};

struct tracer {
	struct tracer_options options;
	struct trace_context context;
	pthread_t thread;
	sem_t has_started;
	int start_result;

	struct map by_id;
	VEC(struct tracee *) tracees;
	VEC(struct spare_page) spare_pages;
};

static struct tracee *find_tracee(const struct tracer *tracer, pid_t id)
{
	return map_get_bytes(&tracer->by_id, &id, sizeof(id));
}

static struct tracee *add_tracee(struct tracer *tracer, pid_t id, pid_t process)
{
	struct tracee *tracee = xcalloc(1, sizeof(*tracee));

	tracee->id = id;
	tracee->process = process;
	map_put_bytes(&tracer->by_id, &tracee->id, sizeof(tracee->id), tracee);
	VEC_PUSH(&tracer->tracees, tracee);
	VEC_EACH(spare, &tracer->spare_pages) {
		if (spare->process == process) {
			tracee->page = spare->address;
			*spare = tracer->spare_pages.at[--tracer->spare_pages.n];
			break;
		}
	}
	return tracee;
}

static void remove_tracee(struct tracer *tracer, struct tracee *tracee)
{
	map_remove_bytes(&tracer->by_id, &tracee->id, sizeof(tracee->id));
	VEC_REMOVE(&tracer->tracees, tracee);
	free(tracee);
}

static void tell(const struct tracer *tracer, enum task_change_kind kind,
		 const struct tracee *tracee, pid_t creator)
{
	const struct task_change change = {
		.kind = kind, .task = tracee->id, .process = tracee->process, .creator = creator
	};

	tracer->options.task_changed(tracer->options.data, change);
}

static void resume(const struct tracee *tracee, int signal)
{
	if (tracee->awaits == AWAITS_NOTHING)
		ptrace(PTRACE_CONT, tracee->id, NULL, (long)signal);
	else
		ptrace(PTRACE_SYSCALL, tracee->id, NULL, (long)signal);
}

/* A task that job control has stopped stays so, and reports again when it is continued. */
static void leave_event_stop(const struct tracee *tracee, int status)
{
	if (WSTOPSIG(status) == SIGTRAP)
		resume(tracee, 0);
	else
		ptrace(PTRACE_LISTEN, tracee->id, NULL, NULL);
}

static void release(const struct tracer *tracer, struct tracee *child, pid_t creator)
{
	child->is_held = false;
	tell(tracer, TASK_FORKED, child, creator);
	leave_event_stop(child, child->held_status);
}

/* Its exit or exec has killed the threads of @process, which won't report their children now. */
static void forget_program(struct tracer *tracer, pid_t process)
{
	size_t kept = 0;

	VEC_EACH(spare, &tracer->spare_pages)
		if (spare->process != process)
			tracer->spare_pages.at[kept++] = *spare;
	tracer->spare_pages.n = kept;
	VEC_EACH(child, &tracer->tracees)
		if ((*child)->is_held && (*child)->held_for == process)
			release(tracer, *child, process);
}

/* A child must not run before we know whose events and CPUs it inherits. */
static void hold_newcomer(struct tracer *tracer, pid_t id, int status)
{
	struct task_status facts = { .process = id };

	task_read_status(id, &facts);

	struct tracee *child = add_tracee(tracer, id, facts.process);

	child->is_held = true;
	child->held_status = status;
	child->held_for = facts.process == id ? facts.parent : facts.process;
	if (!find_tracee(tracer, child->held_for))
		release(tracer, child, 0);
}

static pid_t reported_id(const struct tracee *tracee)
{
	unsigned long id = 0;

	ptrace(PTRACE_GETEVENTMSG, tracee->id, NULL, &id);
	return (pid_t)id;
}

/* It is not if it was killed at birth, and we have reaped it already. */
static bool is_still_traced(pid_t id)
{
	siginfo_t ignored;

	return waitid(P_PID, (id_t)id, &ignored, WEXITED | WNOHANG | WNOWAIT | OWN_TRACEES) == 0;
}

static void enter_fork(struct tracer *tracer, const struct tracee *creator, int event)
{
	const pid_t id = reported_id(creator);
	struct tracee *child = find_tracee(tracer, id);
	struct task_status facts = { .process = id };

	if (child) {
		if (child->is_held)
			release(tracer, child, creator->id);
		return;
	}
	if (id == 0 || !is_still_traced(id))
		return;
	if (event == PTRACE_EVENT_CLONE)
		task_read_status(id, &facts);
	tell(tracer, TASK_FORKED, add_tracee(tracer, id, facts.process), creator->id);
}

/* Whichever thread has executed the program now has the first one's id, and so its record. */
static void enter_exec(struct tracer *tracer, struct tracee *first)
{
	struct tracee *former = find_tracee(tracer, reported_id(first));
	pid_t former_id = first->id;

	if (former && former != first) {
		former_id = former->id;
		remove_tracee(tracer, former);
		tell(tracer, TASK_EXITED, first, 0);
	}
	first->awaits = AWAITS_NOTHING;
	first->page = 0;
	forget_program(tracer, first->process);
	tell(tracer, TASK_EXECUTED, first, former_id);
	if (registers_read(first->id, &first->registers) == -ENOEXEC) {
		tracer->context.has_lost_sight = true;
		notice_once(
			&tracer->context.notices,
			"without namespaces a 32-bit program sees the host's /sys, and not the machine's");
	}
}

static void enter_exit(struct tracer *tracer, struct tracee *tracee)
{
	const pid_t process = tracee->process;
	const bool is_last = tracee->id == process;

	if (tracee->page)
		VEC_PUSH(&tracer->spare_pages,
			 (struct spare_page){ .process = process, .address = tracee->page });
	if (!tracee->is_held)
		tell(tracer, TASK_EXITED, tracee, 0);
	remove_tracee(tracer, tracee);
	if (is_last)
		forget_program(tracer, process);
}

/* Gives the signal that the task is to take. */
static int handle_signal(const struct tracer *tracer, struct tracee *tracee, int signal)
{
	if (signal == CALL_STOP) {
		traced_calls_step(tracee);
		return 0;
	}
	if (signal == SIGSYS && traced_calls_take_signal(tracee))
		return 0;
	traced_keep_reading(&tracer->context, tracee);
	return signal;
}

static void pass_on_news(struct tracer *tracer)
{
	for (const char *text; (text = notices_take(&tracer->context.notices));)
		tracer->options.notice(tracer->options.data, text);
	if (tracer->context.has_lost_sight)
		tracer->options.lost_sight(tracer->options.data);
	tracer->context.has_lost_sight = false;
}

static void handle_stop(struct tracer *tracer, struct tracee *tracee, int status)
{
	const int event = status >> 16;
	int signal = 0;

	switch (event) {
	case PTRACE_EVENT_STOP:
		leave_event_stop(tracee, status);
		return;
	case PTRACE_EVENT_SECCOMP:
		traced_calls_handle(&tracer->context, tracee);
		break;
	case PTRACE_EVENT_FORK:
	case PTRACE_EVENT_VFORK:
	case PTRACE_EVENT_CLONE:
		enter_fork(tracer, tracee, event);
		break;
	case PTRACE_EVENT_EXEC:
		enter_exec(tracer, tracee);
		break;
	default:
		signal = handle_signal(tracer, tracee, WSTOPSIG(status));
		break;
	}
	pass_on_news(tracer);
	resume(tracee, signal);
}

/* False once no task is left. */
static bool serve_next(struct tracer *tracer)
{
	siginfo_t news;
	int status;

	/* Only a look at first, since /proc forgets what a task has counted once it is reaped. */
	if (waitid(P_ALL, 0, &news, WEXITED | WNOWAIT | OWN_TRACEES) < 0)
		return errno == EINTR;
	if (news.si_code != CLD_TRAPPED)
		tracer->options.task_ending(tracer->options.data, news.si_pid);
	if (waitpid(news.si_pid, &status, WNOHANG | OWN_TRACEES) <= 0)
		return true;

	struct tracee *tracee = find_tracee(tracer, news.si_pid);

	if (tracee && WIFSTOPPED(status))
		handle_stop(tracer, tracee, status);
	else if (tracee)
		enter_exit(tracer, tracee);
	else if (WIFSTOPPED(status))
		hold_newcomer(tracer, news.si_pid, status);
	return true;
}

/* Linux takes requests for a task only from the thread that has attached to it. */
static void *trace(void *data)
{
	struct tracer *tracer = data;
	const pid_t first = tracer->options.first;

	if (ptrace(PTRACE_SEIZE, first, NULL, (long)TRACE_OPTIONS) < 0)
		tracer->start_result = -errno;
	add_tracee(tracer, first, first);
	sem_post(&tracer->has_started);
	while (serve_next(tracer))
		continue;
	return NULL;
}

static void tracer_free(struct tracer *tracer)
{
	VEC_EACH(tracee, &tracer->tracees)
		free(*tracee);
	free(tracer->tracees.at);
	free(tracer->spare_pages.at);
	map_free(&tracer->by_id);
	notices_free(&tracer->context.notices);
	sem_destroy(&tracer->has_started);
	free(tracer);
}

int tracer_start(const struct tracer_options *options, struct tracer **ret)
{
	/* Each stop would otherwise also wake the thread that passes signals on. */
	const struct sigaction quiet = { .sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP };
	struct tracer *tracer = xcalloc(1, sizeof(*tracer));

	tracer->options = *options;
	tracer->context = (struct trace_context){ .view = options->view,
						  .is_counter = options->is_counter,
						  .data = options->data };
	sem_init(&tracer->has_started, 0, 0);
	sigaction(SIGCHLD, &quiet, NULL);

	int r = thread_start(&tracer->thread, trace, tracer);

	if (r < 0) {
		tracer_free(tracer);
		return r;
	}
	while (sem_wait(&tracer->has_started) < 0)
		continue;
	r = tracer->start_result;
	if (r < 0)
		tracer_stop(tracer);
	else
		*ret = tracer;
	return r;
}

void tracer_stop(struct tracer *tracer)
{
	if (!tracer)
		return;
	pthread_join(tracer->thread, NULL);
	tracer_free(tracer);
}
