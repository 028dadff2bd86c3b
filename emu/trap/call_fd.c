/* The calls on an event's descriptor. Those on any other file go on to the host's kernel. */
#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/uio.h>

#include "emu/kernel/kernel.h"

static int64_t read_event(struct kernel *kernel, const struct call *call, struct held *held, int fd,
			  uint64_t address, uint64_t room)
{
	const uint64_t format = held->event.attr.perf.read_format;
	uint64_t words[MAX_READ_SIZE / sizeof(uint64_t)];

	if (held->leader->is_clocked)
		group_reap(kernel, held);
	/* Not at the open: perf tries out CPU-wide events that it never reads. */
	if (held->leader->was_denied)
		kernel_notice(
			kernel,
			"the host refuses events (kernel.perf_event_paranoid), so counts follow the wall clock, and software events other than clocks are not counted");
	domain_refresh(kernel, held);
	if (held->in_error)
		return 0;

	int r = count_settle(held, fd);

	if (r == -ESTALE) {
		group_reap(kernel, held);
		r = count_settle(held, fd);
	}
	if (r < 0)
		return r == -ENODATA ? 0 : r;

	const size_t size = read_size(format, held->leader->members.n);

	if (room < size)
		return -ENOSPC;
	count_record(held, words);
	return call_write_memory(kernel, call, address, words, size) ?: (int64_t)size;
}

void forget_last_read(struct kernel *kernel)
{
	if (TAKE(kernel->last_read.held))
		close_fd(&kernel->last_read.copy);
}

int64_t call_read(struct kernel *kernel, const struct call *call)
{
	const int number = (int)call->args[0];
	struct held *held = kernel->last_read.held;

	if (!held || held->number != number ||
	    !target_fd_is(&kernel->targets, call->thread, number, kernel->last_read.copy)) {
		forget_last_read(kernel);
		held = held_identify(kernel, call->thread, number, &kernel->last_read.copy);
		kernel->last_read.held = held;
	}
	return held ? read_event(kernel, call, held, kernel->last_read.copy, call->args[1],
				 call->args[2])
		    : REPLY_CONTINUE;
}

/* Each piece is a read of its own, until one comes short. */
int64_t call_readv(struct kernel *kernel, const struct call *call)
{
	AUTO_FD int fd = -1;
	struct held *held = held_identify(kernel, call->thread, (int)call->args[0], &fd);
	int64_t total = 0;

	if (!held || call->args[2] > IOV_MAX)
		return REPLY_CONTINUE;
	for (size_t i = 0; i < call->args[2]; i++) {
		struct iovec piece = { 0 };
		int64_t got = call_read_memory(kernel, call, call->args[1] + i * sizeof(piece),
					       &piece, sizeof(piece));

		if (got == 0 && piece.iov_len)
			got = read_event(kernel, call, held, fd, (uintptr_t)piece.iov_base,
					 piece.iov_len);
		if (got < 0)
			return total ?: got;
		total += got;
		if ((size_t)got != piece.iov_len)
			break;
	}
	return total;
}

static void apply(struct held *held, unsigned int command)
{
	if (command == PERF_EVENT_IOC_RESET) {
		held->value = (struct tally){ 0 };
		return;
	}
	held->event.enabled = command != PERF_EVENT_IOC_DISABLE;
	held->event.awaits_exec = false;
	if (held->event.enabled && held->event.attr.perf.pinned)
		held->in_error = false;
}

/* ENABLE, DISABLE, RESET and REFRESH. */
static int64_t switch_event(struct kernel *kernel, struct held *held, int fd, unsigned int command,
			    uint64_t argument)
{
	const bool enables = command == PERF_EVENT_IOC_ENABLE || command == PERF_EVENT_IOC_REFRESH;
	const bool whole_group =
		command != PERF_EVENT_IOC_REFRESH && (argument & PERF_IOC_FLAG_GROUP);

	if (command == PERF_EVENT_IOC_REFRESH &&
	    (held->event.attr.perf.inherit || !attr_is_sampling(&held->event.attr)))
		return -EINVAL;
	if (held->leader != held)
		held_reap(kernel, held->leader);
	/* What it counted so far needs a share, before it leaves the schedule. */
	if (!held->leader->has_share && held_is_on(held->leader) && !enables)
		domain_refresh(kernel, held);

	struct held *leader = held->leader;
	const bool was_on = held_is_on(leader);

	if (leader->is_clocked || (enables && !was_on && leader->has_share))
		count_settle_group(kernel, leader);
	if (!leader->is_clocked && !(enables && leader->is_parked) &&
	    ioctl(fd, command, argument) < 0)
		return -errno;
	VEC_EACH(member, &leader->members)
		if (whole_group || *member == held)
			apply(*member, command);
	if (!was_on && held_is_on(leader))
		leader->has_share = false;
	if (command != PERF_EVENT_IOC_RESET)
		domain_touch(kernel, leader->domain);
	return 0;
}

static int64_t set_period(struct kernel *kernel, const struct call *call, const struct held *held,
			  int fd)
{
	uint64_t period = 0;
	const int r = call_read_memory(kernel, call, call->args[2], &period, sizeof(period));

	if (r < 0)
		return r;
	if (!attr_is_sampling(&held->event.attr) || !period || period >> 63)
		return -EINVAL;
	period = backing_period(held, period);
	/* The host turned a clock's frequency into a period at the open. */
	if (held->event.attr.perf.freq && !held->event.pmu->def->driver.host && !held->is_silent &&
	    held->source.factor > 0 && source_is_clock(&held->source)) {
		if (period > host_max_sample_rate())
			return -EINVAL;
		period = UINT64_C(1000000000) / period;
	}
	return ioctl(fd, PERF_EVENT_IOC_PERIOD, &period) < 0 ? -errno : 0;
}

int64_t call_ioctl(struct kernel *kernel, const struct call *call)
{
	AUTO_FD int fd = -1;
	struct held *held = held_identify(kernel, call->thread, (int)call->args[0], &fd);
	const unsigned int command = (unsigned int)call->args[1];

	switch (held ? command : 0) {
	case PERF_EVENT_IOC_ENABLE:
	case PERF_EVENT_IOC_DISABLE:
	case PERF_EVENT_IOC_RESET:
	case PERF_EVENT_IOC_REFRESH:
		return switch_event(kernel, held, fd, command, call->args[2]);
	case PERF_EVENT_IOC_ID:
		return call_write_memory(kernel, call, call->args[2], &held->id, sizeof(held->id));
	case PERF_EVENT_IOC_PERIOD:
		return set_period(kernel, call, held, fd);
	default:
		return REPLY_CONTINUE;
	}
}

/* A copy must stay above the floor, or its reads would not be trapped. */
static int64_t duplicate(struct kernel *kernel, const struct call *call, int lowest, bool cloexec)
{
	AUTO_FD int fd = -1;
	struct held *held = held_identify(kernel, call->thread, (int)call->args[0], &fd);

	if (!held || lowest < 0)
		return REPLY_CONTINUE;

	const int number = call_return_fd(kernel, call, fd, lowest, cloexec);

	if (number < 0)
		return number;
	held_seen_at(kernel, held, call->thread, number);
	return REPLY_SENT;
}

int64_t call_dup(struct kernel *kernel, const struct call *call)
{
	return duplicate(kernel, call, 0, false);
}

int64_t call_fcntl(struct kernel *kernel, const struct call *call)
{
	return duplicate(kernel, call, (int)call->args[2], (int)call->args[1] == F_DUPFD_CLOEXEC);
}

int64_t call_dup_onto(struct kernel *kernel, const struct call *call)
{
	const int most_descriptors = 1 << 20;
	AUTO_FD int fd = -1;
	struct held *held = held_identify(kernel, call->thread, (int)call->args[0], &fd);
	const int number = (int)call->args[1];

	if (!held || number < 0 || number > most_descriptors)
		return REPLY_CONTINUE;
	held_seen_at(kernel, held, call->thread, number);
	if (number < kernel->floor && !held->event.pmu->def->driver.host)
		kernel_notice(
			kernel,
			"an event was copied to a descriptor below %d, where reads give the host's unscaled value",
			kernel->floor);
	return REPLY_CONTINUE;
}

/* The page of a host's hardware event would offer RDPMC, which no rate can be applied to. */
int64_t call_mmap(struct kernel *kernel, const struct call *call)
{
	AUTO_FD int fd = -1;
	const struct held *held = held_identify(kernel, call->thread, (int)call->args[4], &fd);

	if (!held || !held->is_hardware || held->event.pmu->def->driver.host)
		return REPLY_CONTINUE;
	kernel_notice(kernel, "an event that is counted from the host's hardware can't be mapped");
	return -ENODEV;
}
