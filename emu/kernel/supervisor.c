#include "emu/kernel/supervisor.h"

#include <fcntl.h>
#include <linux/kcmp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "emu/kernel/filter.h"

/* SECCOMP_IOCTL_NOTIF_SET_FLAGS and SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP, from Linux 6.6. */
#define SET_LISTENER_FLAGS SECCOMP_IOW(4, uint64_t)
#define SYNC_WAKE_UP 1UL

/* Breaks the thread out of its wait. */
#define NUDGE SIGRTMAX

struct supervisor {
	struct kernel kernel;
	/*
	 * Held for a whole call, which may wait for a page of the FUSE tree. So the thread that
	 * serves the tree must never take it.
	 */
	pthread_mutex_t lock;
	pthread_t thread;
	atomic_bool stopping;
};

void kernel_notice(struct kernel *kernel, const char *format, ...)
{
	char text[sizeof(struct error)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (map_get(&kernel->notices, text))
		return;
	map_put(&kernel->notices, arena_strdup(&kernel->arena, text), kernel);
	if (kernel->observer.notice)
		kernel->observer.notice(kernel->observer.data, text);
}

bool call_is_pending(const struct kernel *kernel, const struct call *call)
{
	return ioctl(kernel->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->id) == 0;
}

int call_return_fd(struct kernel *kernel, const struct call *call, int fd, int lowest, bool cloexec)
{
	struct target *target = target_find(&kernel->targets, call->thread);
	const int number = target ? target_free_fd(target, MAX(lowest, kernel->floor)) : -ENOENT;
	const struct seccomp_notif_addfd request = {
		.id = call->id,
		.flags = SECCOMP_ADDFD_FLAG_SETFD | SECCOMP_ADDFD_FLAG_SEND,
		.srcfd = (uint32_t)fd,
		.newfd = (uint32_t)number,
		.newfd_flags = cloexec ? O_CLOEXEC : 0,
	};

	if (number < 0)
		return number;
	if (ioctl(kernel->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &request) >= 0)
		return number;
	return errno == ESRCH ? -ENOENT : -errno;
}

static int explain_bar(struct kernel *kernel, int r)
{
	if (r != -EPERM)
		return r;
	kernel_notice(
		kernel,
		"can't reach the memory of a process (it is not dumpable, or kernel.yama.ptrace_scope bars it); run pmufs as root");
	return -EACCES;
}

int call_read_memory(struct kernel *kernel, const struct call *call, uint64_t address, void *data,
		     size_t size)
{
	return explain_bar(kernel, target_read(call->thread, address, data, size));
}

int call_write_memory(struct kernel *kernel, const struct call *call, uint64_t address,
		      const void *data, size_t size)
{
	return explain_bar(kernel, target_write(call->thread, address, data, size));
}

pid_t call_task(struct kernel *kernel, const struct call *call, pid_t pid)
{
	/* The kernel reads pid 0 as "the caller", and here the caller would be us. */
	if (!pid)
		return call->thread;

	const struct target *caller = target_find(&kernel->targets, call->thread);

	if (caller && caller->lineage.namespaces > kernel->namespaces) {
		kernel_notice(
			kernel,
			"a process in a PID namespace of its own can name only itself, as pid 0");
		return -ESRCH;
	}
	return task_exists(pid) ? pid : -ESRCH;
}

static void answer(struct kernel *kernel, const struct seccomp_notif *request)
{
	struct call call = { .id = request->id,
			     .thread = (pid_t)request->pid,
			     .number = request->data.nr };
	const call_handler handler = filter_handler(call.number);

	for (size_t i = 0; i < ARRAY_SIZE(call.args); i++)
		call.args[i] = request->data.args[i];

	const int64_t result = handler ? handler(kernel, &call) : REPLY_CONTINUE;
	struct seccomp_notif_resp response = { .id = call.id };

	if (result == REPLY_SENT)
		return;
	if (result == REPLY_CONTINUE)
		response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
	else if (result < 0)
		response.error = (int32_t)result;
	else
		response.val = result;
	ioctl(kernel->listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

static void on_nudge(int signal)
{
	(void)signal;
}

/* A nudge is let in only here: it would undo an injection that is under way. */
static int wait_for_call(int listener, bool ticking, struct seccomp_notif *request)
{
	static const struct timespec tick = { .tv_nsec = TICK_MS * 1000000L };
	struct pollfd ready = { listener, POLLIN, 0 };
	sigset_t blocked;

	sigfillset(&blocked);
	sigdelset(&blocked, NUDGE);
	if (ppoll(&ready, 1, ticking ? &tick : NULL, &blocked) <= 0)
		return -EINTR;
	if (!(ready.revents & POLLIN))
		return -EPIPE;
	return ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, request) < 0 ? -EINTR : 0;
}

static void *supervise(void *data)
{
	struct supervisor *supervisor = data;
	struct kernel *kernel = &supervisor->kernel;
	uint64_t next_tick = 0;

	for (bool ticking = false; !supervisor->stopping;) {
		struct seccomp_notif request = { 0 };
		const int r = wait_for_call(kernel->listener, ticking, &request);

		if (r == -EPIPE)
			break;
		pthread_mutex_lock(&supervisor->lock);
		if (r == 0)
			answer(kernel, &request);
		if (kernel->busy.n && monotonic_ns() >= next_tick) {
			domains_tick(kernel);
			next_tick = monotonic_ns() + TICK_MS * UINT64_C(1000000);
		}
		ticking = kernel->busy.n;
		pthread_mutex_unlock(&supervisor->lock);
	}
	return NULL;
}

void supervisor_pin_self(const struct machine *machine)
{
	struct host host = { 0 };

	host_init(&host);
	affinity_pin(&host, 0, &machine->topology.online);
	host_free(&host);
}

int supervisor_check_host(void)
{
	return syscall(SYS_kcmp, getpid(), getpid(), KCMP_VM, 0, 0) < 0 ? -errno : 0;
}

struct supervisor *supervisor_start(struct machine *machine,
				    const struct supervisor_options *options)
{
	struct supervisor *supervisor = xcalloc(1, sizeof(*supervisor));
	struct kernel *kernel = &supervisor->kernel;
	struct lineage own = { 0 };
	sigset_t all;
	sigset_t before;

	lineage_read(getpid(), &own);
	kernel->machine = machine;
	kernel->observer = options->observer;
	kernel->unprivileged = options->unprivileged;
	kernel->listener = options->listener;
	kernel->floor = options->floor;
	kernel->namespaces = own.namespaces;
	host_init(&kernel->host);
	ioctl(kernel->listener, SET_LISTENER_FLAGS, SYNC_WAKE_UP);
	sigaction(NUDGE, &(struct sigaction){ .sa_handler = on_nudge }, NULL);
	pthread_mutex_init(&supervisor->lock, NULL);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&supervisor->thread, NULL, supervise, supervisor))
		abort();
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return supervisor;
}

int supervisor_turn_knob(struct supervisor *supervisor, struct knob knob, int value)
{
	pthread_mutex_lock(&supervisor->lock);
	domains_update(&supervisor->kernel, NO_TASK);

	const int r = knob_turn(supervisor->kernel.machine, knob, value);

	domains_update(&supervisor->kernel, NO_TASK);
	pthread_mutex_unlock(&supervisor->lock);
	pthread_kill(supervisor->thread, NUDGE);
	return r;
}

void supervisor_stop(struct supervisor *supervisor)
{
	if (!supervisor)
		return;

	struct kernel *kernel = &supervisor->kernel;

	supervisor->stopping = true;
	pthread_kill(supervisor->thread, NUDGE);
	pthread_join(supervisor->thread, NULL);
	close(kernel->listener);
	helds_free(kernel);
	domains_free(kernel);
	affinities_free(&kernel->affinities);
	targets_free(&kernel->targets);
	host_free(&kernel->host);
	map_free(&kernel->claims);
	map_free(&kernel->faults);
	map_free(&kernel->notices);
	arena_free(&kernel->arena);
	free(supervisor);
}
