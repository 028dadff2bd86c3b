#include "emu/trap/stand_in_io.h"

#include <poll.h>
#include <string.h>
#include <sys/epoll.h>

#include "emu/backing/host_event.h"
#include "emu/kernel/catch_up.h"
#include "emu/kernel/control.h"
#include "emu/kernel/count.h"
#include "emu/kernel/output.h"
#include "emu/kernel/ring_buffer.h"
#include "emu/trap/counter_pages.h"
#include "emu/trap/rings.h"
#include "emu/trap/workers.h"

/* NULL if the stand-in is gone, or stands for nothing. */
static struct open_event *event_of(const struct emulator *emulator, uint32_t number)
{
	const struct stand_in *stand_in = stand_ins_at(emulator->stand_ins, number);

	return stand_in ? kernel_find_event(emulator->kernel, stand_in->event_id) : NULL;
}

static ssize_t read_event(struct emulator *emulator, uint32_t number, void *buffer, size_t size)
{
	catch_up_on_tasks(emulator->kernel);

	struct open_event *event = event_of(emulator, number);

	if (!event)
		return 0;

	const ssize_t got = kernel_read(emulator->kernel, event, buffer, size);

	stand_ins_at(emulator->stand_ins, number)->gave_end_of_file |= got == 0;
	return got;
}

void stand_in_close(struct emulator *emulator, struct stand_in *stand_in)
{
	struct open_event *event = kernel_find_event(emulator->kernel, stand_in->event_id);

	counter_pages_release(emulator, stand_in->number);
	rings_release(emulator, stand_in);
	stand_ins_remove(emulator->stand_ins, stand_in);
	if (event)
		kernel_release_stand_in(emulator->kernel, event);
	pthread_cond_broadcast(&emulator->progress);
}

static void attend_socket(struct emulator *emulator, struct stand_in *stand_in)
{
	uint64_t words[MAX_READ_SIZE / sizeof(uint64_t)];

	/* A close drops the urgent byte too, and may have come after epoll's report. */
	if (event_socket_is_closed(&stand_in->socket)) {
		stand_in_close(emulator, stand_in);
		return;
	}
	if (stand_in->gave_end_of_file || !event_socket_is_read(&stand_in->socket))
		return;

	const ssize_t size = read_event(emulator, stand_in->number, words, sizeof(words));

	event_socket_answer(&stand_in->socket, words, (size_t)MAX(size, 0));
}

void stand_in_attend(struct emulator *emulator, struct stand_in *stand_in, uint32_t epoll_events)
{
	if (stand_in_is_socket(stand_in)) {
		attend_socket(emulator, stand_in);
		return;
	}
	if (epoll_events & EPOLLIN)
		stand_in->has_news = true;
	rings_wake(emulator, stand_in);
}

static void begin_request(void *data)
{
	emulator_wake(data);
}

static ssize_t read_file(void *data, uint32_t number, void *buffer, size_t size)
{
	HOLD_LOCK(data);

	return read_event(data, number, buffer, size);
}

static ssize_t read_pages(void *data, uint32_t number, pid_t task, uint64_t offset, void *buffer,
			  size_t size)
{
	struct emulator *emulator = data;
	HOLD_LOCK(emulator);
	const struct open_event *event = event_of(emulator, number);

	/* With O_DIRECT, the kernel tries the cache after a read that gave end-of-file. */
	if (event && event->state == EVENT_FAILED && !emulator->kernel->can_fill_rings)
		return 0;
	if (event && !event->has_ring)
		rings_look_for(emulator, task);
	if (offset == 0)
		counter_pages_offer(emulator, number);

	struct stand_in *stand_in = stand_ins_at(emulator->stand_ins, number);

	memset(buffer, 0, size);
	if (!stand_in)
		return (ssize_t)size;
	stand_in->was_mapped = true;
	if (offset == 0)
		ring_page_init(buffer, ring_data_size(stand_in));
	page_store_read(&stand_in->pages, offset, buffer, size);
	if (offset == 0)
		counter_pages_fill(emulator, number, buffer);
	return (ssize_t)size;
}

static void write_pages(void *data, uint32_t number, uint64_t offset, const void *buffer,
			size_t size)
{
	struct emulator *emulator = data;
	HOLD_LOCK(emulator);
	struct stand_in *stand_in = stand_ins_at(emulator->stand_ins, number);

	if (stand_in)
		page_store_write(&stand_in->pages, offset, buffer, size);
}

static bool has_host_ring(const struct open_event *event)
{
	return event->records == RECORDS_BY_HOST && !event->sampler && !event->output_id;
}

/* The program mapped the host's own descriptor, before this stand-in took its place. */
static uint32_t poll_host_ring(struct stand_in *stand_in, const struct open_event *event)
{
	struct pollfd state = { .fd = host_event_fd(count_backing(event)), .events = POLLIN };

	poll(&state, 1, 0);
	if (stand_in->has_news)
		state.revents |= POLLIN;
	stand_in->has_news = false;
	return (uint32_t)state.revents;
}

static uint32_t poll_file(void *data, uint32_t number, pid_t task, uint64_t handle)
{
	struct emulator *emulator = data;
	HOLD_LOCK(emulator);
	const struct open_event *event = event_of(emulator, number);

	if (event && !event->has_ring && !event->output_id && !has_host_ring(event))
		rings_look_for(emulator, task);
	/* perf polls once more when its child has ended, and then reads the rings a last time. */
	if (samplers_exist(emulator->kernel->samplers)) {
		workers_keep_spare(event_fs_workers(emulator->event_fs));
		rings_sync(emulator);
	}
	event = event_of(emulator, number);
	if (!event)
		return POLLHUP;

	struct stand_in *stand_in = stand_ins_at(emulator->stand_ins, number);
	struct stand_in *owner = stand_ins_of_event(emulator->stand_ins, output_ring_id(event));
	uint32_t result = stand_in->has_hung_up ? POLLHUP : 0;

	stand_in->poll_handle = handle;
	if (has_host_ring(event))
		return poll_host_ring(stand_in, event);
	/* Linux's answer for an event that has no ring. */
	if (!owner || (!event->has_ring && !event->output_id))
		return POLLHUP;
	if (owner->has_news)
		result |= POLLIN;
	owner->has_news = false;
	return result;
}

static int ioctl_file(void *data, uint32_t number, unsigned int command, uint64_t argument,
		      uint64_t *result)
{
	struct emulator *emulator = data;
	HOLD_LOCK(emulator);

	catch_up_on_tasks(emulator->kernel);

	struct open_event *event = event_of(emulator, number);

	if (!event)
		return -ENOTTY;
	if (command == PERF_EVENT_IOC_ID) {
		*result = event->shown_id;
		return 0;
	}
	return control_command(emulator->kernel, event, command, argument);
}

static void release_file(void *data, uint32_t number)
{
	struct emulator *emulator = data;
	HOLD_LOCK(emulator);
	struct stand_in *stand_in = stand_ins_at(emulator->stand_ins, number);

	if (stand_in)
		stand_in_close(emulator, stand_in);
}

const struct event_file_ops stand_in_file_ops = {
	.begin_request = begin_request,
	.read = read_file,
	.read_pages = read_pages,
	.write_pages = write_pages,
	.poll = poll_file,
	.ioctl = ioctl_file,
	.release = release_file,
};
