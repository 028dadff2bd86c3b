#include "emu/trap/event_loop.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/linger.h"
#include "base/time.h"
#include "emu/kernel/catch_up.h"
#include "emu/trap/rings.h"
#include "emu/trap/stand_in_io.h"

enum {
	TICK_MS = 5,
	TICK_WHILE_SAMPLING_MS = 2,
	TICK_IN_STREAM_MS = 8,
	RECORDS_OF_STREAM = 64,
	PAUSE_AFTER_SLOW_ROUND_US = 500,
	NO_TIMEOUT = -1,
	MOST_REPORTS = 64,
};

struct event_loop {
	struct emulator *emulator;
	struct workers *receivers;
	pthread_t thread;
	uint64_t next_tick;
	bool is_active; /* Something has happened since the tick before the last. */
	bool is_stopping;
};

static void attend(struct emulator *emulator, const struct epoll_event *report)
{
	struct stand_in *stand_in;
	eventfd_t ignored;

	switch (report->data.u64) {
	case TOKEN_HOST_RINGS:
		if (report->events & EPOLLHUP)
			samplers_check_hang_ups(emulator->kernel->samplers);
		break;
	case TOKEN_WAKE_UP:
		eventfd_read(emulator->wake_up, &ignored);
		break;
	case TOKEN_RING_WRITER:
		rings_take_reports(emulator);
		break;
	default:
		stand_in = stand_ins_at(emulator->stand_ins, report->data.u64 - TOKEN_STAND_INS);
		if (stand_in)
			stand_in_attend(emulator, stand_in, report->events);
		break;
	}
}

/* Waking up is most of what a sample costs, so a stream of them is passed on in larger batches. */
static uint64_t choose_tick_ms(struct emulator *emulator)
{
	if (rings_take_quiet_records(emulator) >= RECORDS_OF_STREAM)
		return TICK_IN_STREAM_MS;
	if (samplers_exist(emulator->kernel->samplers))
		return TICK_WHILE_SAMPLING_MS;
	return TICK_MS;
}

static void tick(struct event_loop *loop)
{
	struct emulator *emulator = loop->emulator;

	loop->next_tick = monotonic_ns() + choose_tick_ms(emulator) * NS_PER_MS;
	loop->is_active = workers_watch(loop->receivers);
	if (emulator->event_fs && workers_watch(event_fs_workers(emulator->event_fs)))
		loop->is_active = true;
	/* Otherwise a new event would compete with those that were closed before it was opened. */
	if (!emulator->event_fs || !event_fs_may_hold_closes(emulator->event_fs))
		catch_up_on_schedules(emulator->kernel);
	catch_up_on_tick(emulator->kernel);
}

static bool has_work(struct event_loop *loop)
{
	const struct emulator *emulator = loop->emulator;

	if (loop->is_active || catch_up_needs_ticks(emulator->kernel))
		return true;
	if (emulator->event_fs && !workers_are_idle(event_fs_workers(emulator->event_fs)))
		return true;
	return !workers_are_idle(loop->receivers);
}

/* The ticks stop while there is nothing to do, so an idle program costs nothing. */
static int choose_timeout(struct event_loop *loop)
{
	const uint64_t now = monotonic_ns();

	/* This comes first: a job that begins after the look at the workers must wake us. */
	loop->emulator->is_asleep = true;
	if (!has_work(loop))
		return NO_TIMEOUT;
	loop->emulator->is_asleep = false;
	return (int)((MAX(loop->next_tick, now) - now + NS_PER_MS - 1) / NS_PER_MS);
}

static void serve_reports(struct event_loop *loop, const struct epoll_event *reports, int count)
{
	const bool is_tick = monotonic_ns() >= loop->next_tick;
	bool has_records = is_tick;

	for (int i = 0; i < count; i++) {
		attend(loop->emulator, &reports[i]);
		if (reports[i].data.u64 == TOKEN_HOST_RINGS)
			has_records = true;
	}
	if (has_records)
		rings_pass_on(loop->emulator);
	if (is_tick)
		tick(loop);
}

static void *run_loop(void *data)
{
	struct event_loop *loop = data;
	struct emulator *emulator = loop->emulator;
	struct epoll_event reports[MOST_REPORTS];
	struct linger lingering = { 0 };
	bool has_served_socket = false;
	bool was_slow = false;

	hurry_this_thread();
	emulator_lock(emulator);
	while (!loop->is_stopping) {
		const int timeout = choose_timeout(loop);

		emulator_unlock(emulator);
		/* Under a flood of records, we would take the lock back before anybody else woke.
		 */
		if (was_slow)
			usleep(PAUSE_AFTER_SLOW_ROUND_US);
		if (has_served_socket)
			linger(&lingering, emulator->host->epoll);

		const int count = epoll_wait(emulator->host->epoll, reports, MOST_REPORTS, timeout);

		emulator_lock(emulator);

		const uint64_t start = monotonic_ns();

		serve_reports(loop, reports, count);
		was_slow = monotonic_ns() - start > TICK_MS * NS_PER_MS;
		has_served_socket =
			!emulator->event_fs && count > 0 && reports[0].data.u64 >= TOKEN_STAND_INS;
	}
	emulator_unlock(emulator);
	return NULL;
}

struct event_loop *event_loop_start(struct emulator *emulator, struct workers *receivers)
{
	struct event_loop *loop = xcalloc(1, sizeof(*loop));

	loop->emulator = emulator;
	loop->receivers = receivers;
	host_listen(emulator->host, emulator->wake_up, TOKEN_WAKE_UP);
	if (thread_start(&loop->thread, run_loop, loop) < 0)
		out_of_memory();
	return loop;
}

void event_loop_stop(struct event_loop *loop)
{
	emulator_lock(loop->emulator);
	loop->is_stopping = true;
	emulator_unlock(loop->emulator);
	eventfd_write(loop->emulator->wake_up, 1);
	pthread_join(loop->thread, NULL);
	free(loop);
}
