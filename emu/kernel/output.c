#include "emu/kernel/output.h"

#include "emu/backing/host_event.h"
#include "emu/kernel/count.h"
#include "emu/kernel/host_request.h"
#include "emu/kernel/record_path.h"

static int clock_of(const struct open_event *event)
{
	const struct perf_event_attr *attr = &event->spec.attr.perf;

	return attr->use_clockid ? attr->clockid : -1;
}

static bool can_share_ring(const struct open_event *event, const struct open_event *output)
{
	if (event == output || event->spec.cpu != output->spec.cpu)
		return false;
	if (event->spec.cpu == ANY_CPU && event->task != output->task)
		return false;
	return clock_of(event) == clock_of(output) &&
	       event->spec.attr.perf.write_backward == output->spec.attr.perf.write_backward;
}

static void warn_of_host_terms(struct kernel *kernel, const struct open_event *event)
{
	if (event_is_emulated(event))
		notice_once(
			&kernel->host->notices,
			"an event shares its ring with one that only the host can serve, so its samples show the host's CPU and period");
}

/* The records of an event whose descriptor is the host's must be copied into our ring. */
static int adopt(struct kernel *kernel, struct open_event *event)
{
	if (event->records != RECORDS_BY_HOST)
		return 0;

	const int r = host_event_take_back(count_backing(event));

	if (r < 0)
		return r;
	warn_of_host_terms(kernel, event);
	return samplers_adopt(kernel->samplers, event);
}

/* Nobody but the host can write to its ring, so the event gets a backing that does. */
static int hand_to_host(struct kernel *kernel, struct open_event *event)
{
	const uint64_t now = kernel_now(kernel);
	struct backing *backing;

	if (event->payload.fields != 0) {
		notice_once(
			&kernel->host->notices,
			"an event with branch stacks, data addresses or IBS's registers can't share the ring of one that only the host can serve");
		return -EOPNOTSUPP;
	}
	event->records = RECORDS_BY_HOST;
	cpu_claims_enter(kernel->claims, event);

	const struct backing_request request = host_request_to_count(kernel->host, event);
	const int r = host_event_open(kernel->host, &request, &backing);

	if (r < 0) {
		event->records = RECORDS_BY_PMUFS;
		return r;
	}
	if (event->filter)
		backing_ioctl(backing, PERF_EVENT_IOC_SET_FILTER, (uintptr_t)event->filter);
	samplers_leave(kernel->samplers, event, now);
	count_replace_backing(event, backing, now);
	context_touch(event->leader->context, now);
	event->shown_id = host_event_id(backing);
	warn_of_host_terms(kernel, event);
	return 0;
}

static int set_host_output(struct kernel *kernel, struct open_event *event,
			   struct open_event *output)
{
	if (event->records == RECORDS_BY_PMUFS) {
		const int r = hand_to_host(kernel, event);

		if (r < 0)
			return r;
	}
	/* It writes no records, so there is nothing to send anywhere. */
	if (backing_kind(count_backing(event)) == BACKING_CLOCK || !event_can_pass_through(event))
		return output->records == RECORDS_BY_HOST ? 0 : -EINVAL;
	return host_event_set_output(count_backing(event), count_backing(output));
}

int output_set(struct kernel *kernel, struct open_event *event, struct open_event *output)
{
	if (event->has_ring)
		return -EINVAL;
	if (!output) {
		event->output_id = 0;
		if (event->records != RECORDS_BY_HOST || event->sampler)
			return 0;
		return count_ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, UINT64_MAX);
	}
	if (!can_share_ring(event, output))
		return -EINVAL;
	if (output->has_ring || output->output_id) {
		event->output_id = output_ring_id(output);
		return adopt(kernel, event);
	}
	if (output->records == RECORDS_BY_HOST || host_event_was_given_away(count_backing(output)))
		return set_host_output(kernel, event, output);
	return -EINVAL;
}

void output_note_mapping(struct kernel *kernel, struct open_event *event)
{
	event->has_ring = true;
	adopt(kernel, event);
}

uint64_t output_ring_id(const struct open_event *event)
{
	return event->output_id ? event->output_id : event->id;
}
