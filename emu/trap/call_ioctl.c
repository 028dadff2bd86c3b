#include "emu/trap/call_ioctl.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>

#include "emu/backing/host_event.h"
#include "emu/kernel/bpf_event.h"
#include "emu/kernel/catch_up.h"
#include "emu/kernel/control.h"
#include "emu/kernel/count.h"
#include "emu/kernel/output.h"
#include "emu/trap/counter_pages.h"
#include "emu/trap/descriptors.h"
#include "emu/trap/event_fs.h"
#include "emu/trap/rings.h"

/* What an ioctl points at. It is fetched before the lock is taken. */
struct ioctl_argument {
	int error;
	uint64_t period;
	union attr attr;
	struct buf filter;
};

static void argument_free(struct ioctl_argument *argument)
{
	buf_free(&argument->filter);
}

static int target_fd(const struct call *call)
{
	return (int)call->args[0];
}

static unsigned int command_of(const struct call *call)
{
	return (unsigned int)call->args[1];
}

static bool starts_event(const struct call *call)
{
	return command_of(call) == PERF_EVENT_IOC_ENABLE ||
	       command_of(call) == PERF_EVENT_IOC_REFRESH;
}

static void fetch_argument(const struct call *call, struct ioctl_argument *ret)
{
	const uint64_t address = call->args[2];

	switch (command_of(call)) {
	case PERF_EVENT_IOC_PERIOD:
		ret->error = call_read_memory(call, address, &ret->period, sizeof(ret->period));
		break;
	case PERF_EVENT_IOC_SET_FILTER:
		ret->error = call_read_string(call, address, PATH_MAX, &ret->filter);
		if (ret->error == -E2BIG)
			ret->error = -EINVAL;
		break;
	case PERF_EVENT_IOC_MODIFY_ATTRIBUTES:
		/* Only a breakpoint can be changed, and this much of the attr describes one. */
		ret->error = call_read_memory(call, address, &ret->attr, PERF_ATTR_SIZE_VER1);
		ret->attr.perf.size = PERF_ATTR_SIZE_VER1;
		break;
	default:
		break;
	}
}

static struct stand_in *stand_in_of(const struct emulator *emulator, const struct open_event *event)
{
	return stand_ins_of_event(emulator->stand_ins, event->id);
}

static bool ring_is_unknown(const struct emulator *emulator, const struct open_event *event)
{
	return emulator->event_fs && stand_in_of(emulator, event) && !event->has_ring &&
	       !event->output_id;
}

static bool should_look_for_rings(const struct call *call, const struct open_event *event)
{
	struct emulator *emulator = call->emulator;
	const struct open_event *output;

	switch (command_of(call)) {
	case PERF_EVENT_IOC_SET_OUTPUT:
		output = descriptors_identify(emulator, call->thread, (int)call->args[2]);
		return output && ring_is_unknown(emulator, output);
	case PERF_EVENT_IOC_PAUSE_OUTPUT:
		return ring_is_unknown(emulator, event);
	default:
		if (!event->sampler)
			return false;
		/* Now and then we also look at known rings, which may have been mapped anew. */
		return (starts_event(call) && ring_is_unknown(emulator, event)) ||
		       !rings_looked_lately(emulator);
	}
}

/* Finds the call's event, once its ring and its records are up to date. */
static struct open_event *find_event(const struct call *call)
{
	struct emulator *emulator = call->emulator;
	const struct open_event *event =
		descriptors_identify(emulator, call->thread, target_fd(call));

	if (!event)
		return NULL;

	const uint64_t id = event->id;

	if (should_look_for_rings(call, event))
		rings_look_for(emulator, call->thread);
	if (command_of(call) != PERF_EVENT_IOC_ID && samplers_exist(emulator->kernel->samplers))
		rings_sync(emulator);
	else
		catch_up_on_tasks(emulator->kernel);
	return kernel_find_event(emulator->kernel, id);
}

static int set_output(const struct call *call, struct open_event *event)
{
	const int fd = (int)call->args[2];
	struct open_event *output = descriptors_identify(call->emulator, call->thread, fd);

	if (!output && fd != -1)
		return -EBADF;
	return output_set(call->emulator->kernel, event, output);
}

static int pause_output(const struct call *call, const struct open_event *event)
{
	struct emulator *emulator = call->emulator;
	const struct stand_in *owner =
		stand_ins_of_event(emulator->stand_ins, output_ring_id(event));

	if (!owner || ring_data_size(owner) == 0) {
		const int r = backing_ioctl(count_backing(event), PERF_EVENT_IOC_PAUSE_OUTPUT,
					    call->args[2]);

		/* Before Linux 6.6 a stand-in's ring stays empty, so there is nothing to pause. */
		if (r == -EINVAL && owner && owner->was_mapped && !emulator->kernel->can_fill_rings)
			return 0;
		return r;
	}
	rings_pause(emulator, owner, call->args[2] != 0);
	rings_sync(emulator);
	return 0;
}

static int set_bpf(const struct call *call, struct open_event *event)
{
	AUTO_FD int program = task_copy_fd(call->thread, (int)call->args[2]);
	struct backing *target;
	const int r = bpf_event_for_program(call->emulator->kernel, event, &target);

	if (program < 0)
		return program;
	if (r < 0)
		return r;
	return backing_ioctl(target, PERF_EVENT_IOC_SET_BPF, (uint64_t)program);
}

/* These mean the same on the host's own descriptor, so they are needed only for a stand-in. */
static int64_t forward(const struct call *call, struct open_event *event,
		       struct ioctl_argument *argument)
{
	if (!stand_in_of(call->emulator, event))
		return REPLY_CONTINUE;
	switch (command_of(call)) {
	case PERF_EVENT_IOC_SET_FILTER:
		return control_set_filter(event, buf_text(&argument->filter));
	case PERF_EVENT_IOC_SET_BPF:
		return set_bpf(call, event);
	case PERF_EVENT_IOC_PAUSE_OUTPUT:
		return pause_output(call, event);
	case PERF_EVENT_IOC_MODIFY_ATTRIBUTES:
		if (event_is_emulated(event))
			return -EOPNOTSUPP;
		return control_forward(event, command_of(call), (uintptr_t)&argument->attr);
	case PERF_EVENT_IOC_QUERY_BPF:
		if (!event_is_emulated(event))
			notice_once(&call->emulator->host->notices,
				    "PERF_EVENT_IOC_QUERY_BPF is not emulated for this event");
		return -EINVAL;
	default:
		return -ENOTTY;
	}
}

static int64_t apply(const struct call *call, struct open_event *event,
		     struct ioctl_argument *argument)
{
	switch (command_of(call)) {
	case PERF_EVENT_IOC_ENABLE:
	case PERF_EVENT_IOC_DISABLE:
	case PERF_EVENT_IOC_RESET:
	case PERF_EVENT_IOC_REFRESH:
		return control_command(call->emulator->kernel, event, command_of(call),
				       call->args[2]);
	case PERF_EVENT_IOC_PERIOD:
		return control_set_period(event, argument->period);
	case PERF_EVENT_IOC_SET_OUTPUT:
		return set_output(call, event);
	default:
		return forward(call, event, argument);
	}
}

static bool sends_signals(const struct call *call)
{
	AUTO_FD int copy = task_copy_fd(call->thread, target_fd(call));

	return copy >= 0 && (fcntl(copy, F_GETFL) & O_ASYNC);
}

/*
 * A sampling event that passes through would read as the host's. By the time that it is started,
 * the program has mapped it and asked for its signals, and those stay with the host's event. So a
 * stand-in can take its place, provided that it can also do whatever else the program may need.
 */
static bool needs_new_stand_in(const struct call *call, const struct open_event *event)
{
	const struct emulator *emulator = call->emulator;
	const struct stand_in *stand_in = stand_in_of(emulator, event);

	if (stand_in)
		return stand_in_is_socket(stand_in) && stand_in->gave_end_of_file;
	if (!event_is_emulated(event) || event->sampler)
		return false;
	if (emulator->kernel->can_fill_rings && event->task &&
	    event->task->process == event->owner->process)
		return true;
	return sends_signals(call);
}

static void give_new_stand_in(const struct call *call, uint64_t id)
{
	struct emulator *emulator = call->emulator;
	HOLD_LOCK(emulator);

	descriptors_prepare(emulator);

	const struct open_event *event =
		descriptors_identify(emulator, call->thread, target_fd(call));

	if (!event || event->id != id || !needs_new_stand_in(call, event))
		return;

	struct backing *backing = count_backing(event);
	AUTO_FD int fd = descriptors_make_stand_in(emulator, event);

	if (fd < 0)
		return;
	if (backing_kind(backing) == BACKING_PASS_THROUGH) {
		if (host_event_take_back(backing) < 0)
			return;
		if (emulator->event_fs)
			host_listen(emulator->host, host_event_fd(backing),
				    TOKEN_STAND_INS +
					    (uint64_t)stand_in_of(emulator, event)->number);
	}
	call_replace_fd(call, fd, target_fd(call));
	descriptors_note_place(emulator, event, call->thread, target_fd(call));
}

/* Gives the id of an event that is about to start and needs a new stand-in, or 0. */
static uint64_t prepare_start(const struct call *call)
{
	struct emulator *emulator = call->emulator;
	HOLD_LOCK(emulator);
	const struct open_event *event =
		descriptors_identify(emulator, call->thread, target_fd(call));

	if (!event)
		return 0;

	struct stand_in *stand_in = stand_in_of(emulator, event);

	if (stand_in)
		rings_prepare_start(emulator, stand_in);
	if (stand_in && stand_in->gave_end_of_file && !stand_in_is_socket(stand_in))
		event_fs_revive(emulator->event_fs, stand_in->number);
	return needs_new_stand_in(call, event) ? event->id : 0;
}

int64_t call_ioctl(const struct call *call)
{
	struct emulator *emulator = call->emulator;
	AUTO(argument_free) struct ioctl_argument argument = { 0 };
	const uint64_t to_replace = starts_event(call) ? prepare_start(call) : 0;

	if (to_replace != 0) {
		pthread_mutex_lock(&emulator->open_lock);
		give_new_stand_in(call, to_replace);
		pthread_mutex_unlock(&emulator->open_lock);
	}
	fetch_argument(call, &argument);
	emulator_lock(emulator);

	struct open_event *event = find_event(call);
	const bool wants_id = event && command_of(call) == PERF_EVENT_IOC_ID;
	const uint64_t id = event ? event->shown_id : 0;
	int64_t result = REPLY_CONTINUE;

	if (event && !wants_id)
		result = argument.error < 0 ? argument.error : apply(call, event, &argument);
	counter_pages_update(emulator);
	emulator_unlock(emulator);
	if (wants_id)
		return call_write_memory(call, call->args[2], &id, sizeof(id));
	return result;
}
