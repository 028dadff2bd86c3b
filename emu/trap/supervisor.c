#include "emu/trap/supervisor.h"

#include <linux/kcmp.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/time.h"
#include "emu/trap/filter.h"

/* SECCOMP_IOCTL_NOTIF_SET_FLAGS and SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP, from Linux 6.6. */
#define SET_LISTENER_FLAGS SECCOMP_IOW(4, uint64_t)
#define SYNC_WAKE_UP 1UL

/* The timer's signal, which breaks the thread out of its wait for a call. */
#define TICK SIGRTMAX

enum {
	TICK_NS = TICK_MS * 1000000,
	STOP_TICK_NS = 20000
};

struct supervisor {
	struct kernel kernel;
	/*
	 * Held for a whole call, which may wait for a page of the FUSE tree. So the thread that
	 * serves the tree must never take it.
	 */
	pthread_mutex_t lock;
	pthread_t thread;
	sem_t started;
	timer_t timer;
	long tick_ns; /* 0 while the timer is off. */
	bool stopping;
};

static void let_ticks_in(bool wanted)
{
	sigset_t tick;

	sigemptyset(&tick);
	sigaddset(&tick, TICK);
	pthread_sigmask(wanted ? SIG_UNBLOCK : SIG_BLOCK, &tick, NULL);
}

/* A tick would undo an injection that is under way. A read has none, and no time to lose. */
static int64_t handle(struct kernel *kernel, call_handler handler, const struct call *call)
{
	if (handler == call_read)
		return call_read(kernel, call);
	forget_last_read(kernel);
	let_ticks_in(false);

	const int64_t result = handler(kernel, call);

	let_ticks_in(true);
	return result;
}

static void answer(struct kernel *kernel, const struct seccomp_notif *request)
{
	struct call call = { .id = request->id,
			     .thread = (pid_t)request->pid,
			     .number = request->data.nr };
	const call_handler handler = filter_handler(call.number);

	for (size_t i = 0; i < ARRAY_SIZE(call.args); i++)
		call.args[i] = request->data.args[i];

	const int64_t result = handler ? handle(kernel, handler, &call) : REPLY_CONTINUE;
	struct seccomp_notif_resp response = { .id = call.id };

	if (result == REPLY_SENT)
		return;
	if (result == REPLY_CONTINUE)
		response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
	else if (result < 0)
		response.error = (int32_t)result;
	else
		response.val = result;
	TEMP_FAILURE_RETRY(ioctl(kernel->listener, SECCOMP_IOCTL_NOTIF_SEND, &response));
}

static void on_tick(int signal)
{
	(void)signal;
}

/* The timer runs only while there is work for it, so an idle program costs nothing. */
static void set_timer(struct supervisor *supervisor)
{
	const struct kernel *kernel = &supervisor->kernel;
	const long busy_ns = kernel->busy.n || kernel->last_read.held ? TICK_NS : 0;
	const struct timespec period = { .tv_nsec = supervisor->stopping ? STOP_TICK_NS : busy_ns };

	if (period.tv_nsec != supervisor->tick_ns)
		timer_settime(supervisor->timer, 0, &(struct itimerspec){ period, period }, NULL);
	supervisor->tick_ns = period.tv_nsec;
}

static bool has_callers(int listener)
{
	struct pollfd state = { listener, POLLIN, 0 };

	return poll(&state, 1, 0) <= 0 || !(state.revents & POLLHUP);
}

static void *supervise(void *data)
{
	struct supervisor *supervisor = data;
	struct kernel *kernel = &supervisor->kernel;
	struct sigevent tick = { .sigev_notify = SIGEV_THREAD_ID,
				 .sigev_signo = TICK,
				 ._sigev_un._tid = gettid() };
	uint64_t next_tick = 0;

	if (timer_create(CLOCK_MONOTONIC, &tick, &supervisor->timer) < 0)
		abort();
	sem_post(&supervisor->started);
	let_ticks_in(true);
	for (bool stopping = false; !stopping;) {
		struct seccomp_notif request = { 0 };
		const bool is_call =
			ioctl(kernel->listener, SECCOMP_IOCTL_NOTIF_RECV, &request) == 0;

		pthread_mutex_lock(&supervisor->lock);
		if (is_call)
			answer(kernel, &request);
		if (supervisor->tick_ns && monotonic_ns() >= next_tick) {
			forget_last_read(kernel);
			domains_tick(kernel);
			next_tick = monotonic_ns() + TICK_NS / 2;
		}
		stopping = supervisor->stopping || (!is_call && !has_callers(kernel->listener));
		set_timer(supervisor);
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

struct supervisor *supervisor_start(const struct machine *machine,
				    const struct supervisor_options *options)
{
	struct supervisor *supervisor = xcalloc(1, sizeof(*supervisor));
	struct kernel *kernel = &supervisor->kernel;
	struct lineage own = { 0 };
	sigset_t all;
	sigset_t before;

	lineage_read(getpid(), &own);
	kernel->machine = machine;
	kernel->state = machine_state_at_boot(machine);
	kernel->observer = options->observer;
	kernel->unprivileged = options->unprivileged;
	kernel->listener = options->listener;
	kernel->floor = options->floor;
	kernel->namespaces = own.namespaces;
	host_init(&kernel->host);
	ioctl(kernel->listener, SET_LISTENER_FLAGS, SYNC_WAKE_UP);
	sigaction(TICK, &(struct sigaction){ .sa_handler = on_tick }, NULL);
	sem_init(&supervisor->started, 0, 0);
	pthread_mutex_init(&supervisor->lock, NULL);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&supervisor->thread, NULL, supervise, supervisor))
		abort();
	sem_wait(&supervisor->started);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return supervisor;
}

void supervisor_turn_knob(struct supervisor *supervisor, struct knob knob, int value)
{
	pthread_mutex_lock(&supervisor->lock);
	domains_update(&supervisor->kernel, NO_TASK);
	knob_turn(&supervisor->kernel.state, knob, value);
	domains_update(&supervisor->kernel, NO_TASK);
	set_timer(supervisor);
	pthread_mutex_unlock(&supervisor->lock);
}

void supervisor_stop(struct supervisor *supervisor)
{
	if (!supervisor)
		return;

	struct kernel *kernel = &supervisor->kernel;

	pthread_mutex_lock(&supervisor->lock);
	supervisor->stopping = true;
	set_timer(supervisor);
	pthread_mutex_unlock(&supervisor->lock);
	pthread_join(supervisor->thread, NULL);
	timer_delete(supervisor->timer);
	forget_last_read(kernel);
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
	machine_state_free(&kernel->state);
	free(supervisor);
}
