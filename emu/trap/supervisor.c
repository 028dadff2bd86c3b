#include "emu/trap/supervisor.h"

#include <linux/kcmp.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/missing.h"
#include "emu/backing/usage.h"
#include "emu/cpu/patcher.h"
#include "emu/kernel/affinity.h"
#include "emu/kernel/catch_up.h"
#include "emu/kernel/host_request.h"
#include "emu/trap/counter_pages.h"
#include "emu/trap/descriptors.h"
#include "emu/trap/event_fs.h"
#include "emu/trap/event_loop.h"
#include "emu/trap/filter.h"
#include "emu/trap/rings.h"
#include "emu/trap/status_files.h"

struct supervisor {
	struct emulator emulator;
	int listener;
	bool calls_can_be_interrupted;
	struct workers *receivers;
	struct event_loop *loop;
};

static enum receipt receive_call(void *data, void *job)
{
	const struct supervisor *supervisor = data;
	struct pollfd state = { .fd = supervisor->listener };

	/* The kernel refuses a buffer that still holds an earlier call. */
	memset(job, 0, sizeof(struct seccomp_notif));
	if (ioctl(supervisor->listener, SECCOMP_IOCTL_NOTIF_RECV, job) == 0)
		return RECEIVED_JOB;
	if (poll(&state, 1, 0) > 0 && (state.revents & POLLHUP))
		return RECEIVED_END;
	return RECEIVED_NOTHING;
}

static void serve_call(void *data, void *job)
{
	struct supervisor *supervisor = data;
	const struct seccomp_notif *request = job;
	struct seccomp_notif_resp response = { .id = request->id };
	struct call call = { .emulator = &supervisor->emulator,
			     .thread = (pid_t)request->pid,
			     .number = request->data.nr,
			     .return_address = request->data.instruction_pointer,
			     .listener = supervisor->listener,
			     .id = request->id,
			     .can_be_interrupted = supervisor->calls_can_be_interrupted };

	memcpy(call.args, request->data.args, sizeof(call.args));
	emulator_wake(&supervisor->emulator);

	const int64_t result = filter_handle(&call);

	if (result == REPLY_SENT)
		return;
	if (result == REPLY_CONTINUE)
		response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
	else if (result < 0)
		response.error = (int32_t)result;
	else
		response.val = result;
	while (ioctl(supervisor->listener, SECCOMP_IOCTL_NOTIF_SEND, &response) < 0 &&
	       errno == EINTR)
		continue;
}

void supervisor_pin_self(const struct machine *machine)
{
	struct host *host = host_new();

	host_pin(host, 0, &machine->topology.online);
	host_free(host);
}

int supervisor_check_host(void)
{
	return syscall(SYS_kcmp, getpid(), getpid(), KCMP_VM, 0, 0) < 0 ? -errno : 0;
}

bool supervisor_can_use_host_events(void)
{
	const union attr attr = {
		.perf = { .type = PERF_TYPE_SOFTWARE, .disabled = 1, .exclude_kernel = 1 }
	};
	AUTO_FD int event = host_open(&attr, 0, ANY_CPU, -1, 0);
	AUTO_FD int copy = event < 0 ? event : task_copy_fd(getpid(), event);

	return copy >= 0 && supervisor_check_host() == 0;
}

static void init_emulator(struct emulator *emulator, const struct machine *machine,
			  const struct supervisor_options *options)
{
	const struct record_sink sink = rings_sink(emulator);
	pthread_condattr_t monotonic;

	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&emulator->progress, &monotonic);
	pthread_mutex_init(&emulator->lock, NULL);
	pthread_mutex_init(&emulator->open_lock, NULL);
	emulator->observer = options->observer;
	emulator->status_files = status_files_new(&options->namespaces);
	emulator->patcher = patcher_new(options->observer);
	emulator->wake_up = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	emulator->host = host_new();
	emulator->host->epoll = epoll_create1(EPOLL_CLOEXEC);
	emulator->host->notices.losses_were_told = options->losses_were_told;
	emulator->is_traced = options->traced != 0;
	if (emulator->is_traced && !supervisor_can_use_host_events()) {
		host_stop_opening(emulator->host);
		emulator->host->usage = usage_new(options->traced);
	}
	emulator->kernel = kernel_new(machine, emulator->host, &sink);
	emulator->kernel->applies_paranoid = options->unprivileged;
	emulator->stand_ins = stand_ins_new();
	emulator->rings = rings_new();
	emulator->counter_pages = counter_pages_new();
	emulator->descriptors = descriptors_new();
}

struct supervisor *supervisor_start(const struct machine *machine,
				    const struct supervisor_options *options)
{
	static const struct worker_ops receiver_ops = { .job_size = sizeof(struct seccomp_notif),
							.receive = receive_call,
							.serve = serve_call };
	struct supervisor *supervisor = xcalloc(1, sizeof(*supervisor));

	init_emulator(&supervisor->emulator, machine, options);
	supervisor->listener = options->listener;
	supervisor->calls_can_be_interrupted = filter_calls_can_be_interrupted();
	/* Linux 6.6 can wake us on the caller's CPU, which about halves the cost of a call. */
	ioctl(supervisor->listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS,
	      SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
	supervisor->receivers = workers_start(&receiver_ops, supervisor);
	supervisor->loop = event_loop_start(&supervisor->emulator, supervisor->receivers);
	return supervisor;
}

void supervisor_turn_knob(struct supervisor *supervisor, struct knob knob, int value)
{
	struct emulator *emulator = &supervisor->emulator;
	HOLD_LOCK(emulator);

	rings_pass_on(emulator);
	affinity_turn_knob(emulator->kernel, knob, value);
	emulator_wake(emulator);
	counter_pages_update(emulator);
}

void supervisor_settle_task(struct supervisor *supervisor, pid_t task)
{
	struct emulator *emulator = &supervisor->emulator;
	HOLD_LOCK(emulator);

	if (emulator->host->usage)
		usage_settle_task(emulator->host->usage, task, kernel_now(emulator->kernel));
}

void supervisor_note_change(struct supervisor *supervisor, struct task_change change)
{
	struct emulator *emulator = &supervisor->emulator;
	HOLD_LOCK(emulator);

	if (!emulator->host->usage)
		return;
	change.time = kernel_now(emulator->kernel);
	usage_note_change(emulator->host->usage, &change);
	catch_up_on_tasks(emulator->kernel);
	emulator_wake(emulator);
}

bool supervisor_is_counter(struct supervisor *supervisor, pid_t task, int fd)
{
	struct emulator *emulator = &supervisor->emulator;
	HOLD_LOCK(emulator);
	const struct open_event *event = descriptors_identify(emulator, task, fd);

	return event && stand_ins_of_event(emulator->stand_ins, event->id) &&
	       !attr_writes_records(&event->spec.attr);
}

void supervisor_stop(struct supervisor *supervisor)
{
	if (!supervisor)
		return;

	struct emulator *emulator = &supervisor->emulator;

	event_loop_stop(supervisor->loop);
	workers_stop(supervisor->receivers);
	close(supervisor->listener);
	event_fs_stop(emulator->event_fs);
	descriptors_free(emulator);
	counter_pages_free(emulator->counter_pages);
	rings_free(emulator->rings);
	event_fs_free(emulator->event_fs);
	stand_ins_free(emulator->stand_ins);
	kernel_free(emulator->kernel);
	usage_free(emulator->host->usage);
	status_files_free(emulator->status_files);
	patcher_free(emulator->patcher);
	close(emulator->wake_up);
	close(emulator->host->epoll);
	host_free(emulator->host);
	free(supervisor);
}
