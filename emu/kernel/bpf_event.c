#include "emu/kernel/bpf_event.h"

#include "emu/backing/host_event.h"
#include "emu/kernel/count.h"
#include "emu/kernel/host_request.h"

/* A clock has no event of the host to itself, so it is replaced by one. */
static int get_own_host_event(struct kernel *kernel, struct open_event *event, struct backing **ret)
{
	if (backing_kind(count_backing(event)) == BACKING_CLOCK) {
		const struct backing_request request = host_request_to_count(kernel->host, event);
		const uint64_t now = kernel_now(kernel);
		struct backing *backing;
		const int r = host_event_open(kernel->host, &request, &backing);

		if (r < 0)
			return r;
		count_replace_backing(event, backing, now);
		context_touch(event->leader->context, now);
	}
	*ret = count_backing(event);
	return 0;
}

int bpf_event_for_program(struct kernel *kernel, struct open_event *event, struct backing **ret)
{
	/* The program runs once for each host's CPU. The other events get one that never samples.
	 */
	if (!sampler_backing(event) || sampler_is_borrowed(event))
		return get_own_host_event(kernel, event, ret);
	*ret = sampler_backing(event);
	return 0;
}

int bpf_event_for_map(struct kernel *kernel, struct open_event *event, struct backing **ret)
{
	if (event_is_emulated(event))
		notice_once(&kernel->host->notices,
			    "BPF reads the host's counts, which are not scaled to the machine");
	return get_own_host_event(kernel, event, ret);
}
