#include "emu/trap/rings.h"

#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/time.h"
#include "emu/kernel/catch_up.h"
#include "emu/kernel/count.h"
#include "emu/kernel/output.h"
#include "emu/trap/event_fs.h"
#include "emu/trap/program_files.h"
#include "emu/trap/ring_orders.h"

enum {
	LATELY_MS = 10,
	LONGEST_PAUSE_BETWEEN_LOOKS_MS = 500,
	LONGEST_PAUSE_BETWEEN_SIGNAL_READS_MS = 100,
	LONGEST_SYNC_MS = 2000,
	/* New processes may come faster than their maps can be read. */
	MOST_WAITS_FOR_MAPS = 4,
	/* A ring with room for this many takes a large batch without a loss. */
	RECORDS_OF_ROOMY_RING = 2048,
	MOST_EARLY_BYTES = 1 << 20,
	/* Beyond this we stop reading the host's rings, and the host then counts what is lost. */
	MOST_UNSENT_BYTES = 32 << 20,
};

struct mapped_ring {
	struct ring_shape shape;
	struct ring_place place;
	bool is_misshapen; /* Linux would have refused the mapping. */
	/* Orders for a ring that may be mapped, though we have not found it yet. */
	struct buf early;
	uint64_t next_look;
	uint64_t pause_between_looks;

	struct overflow_signal signal; /* Nobody is signalled if it has no owner. */
	uint64_t signal_known_until;
	uint64_t pause_between_signal_reads;
};

struct rings {
	struct ring_orders orders;
	VEC(uint32_t) unfound; /* Stand-ins that have early orders. */
	struct buf signals;    /* These orders go after the records that they announce. */
	uint64_t looked_at;
	uint64_t pass_began_at;
	size_t quiet_records; /* Since the last tick or signal. */
	bool needs_sync;
	uint64_t last_sync_sent;
	uint64_t last_sync_done;
};

struct rings *rings_new(void)
{
	return xcalloc(1, sizeof(struct rings));
}

void rings_free(struct rings *rings)
{
	ring_orders_free(&rings->orders);
	buf_free(&rings->signals);
	free(rings->unfound.at);
	free(rings);
}

static struct mapped_ring *ring_of(struct stand_in *stand_in)
{
	if (!stand_in->ring)
		stand_in->ring = xcalloc(1, sizeof(*stand_in->ring));
	return stand_in->ring;
}

uint64_t ring_data_size(const struct stand_in *stand_in)
{
	return stand_in->ring ? stand_in->ring->shape.size : 0;
}

static void give_order(struct rings *rings, struct ring_order order)
{
	ring_order_add(&rings->orders.unsent, order, NULL);
	rings->needs_sync = true;
}

static int start_writer(struct emulator *emulator)
{
	struct helper *writer = &emulator->rings->orders.writer;
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLOUT | EPOLLET,
				      .data.u64 = TOKEN_RING_WRITER };
	const int r = helper_start(writer, "pmufs-rings", SOCK_STREAM,
				   event_fs_mount(emulator->event_fs)->root, ring_writer_run);

	if (r < 0) {
		notice_once(&emulator->host->notices,
			    "can't start a process (%s), so samples are lost", errno_name(-r));
		return r;
	}
	event_fs_admit(emulator->event_fs, writer->pid);
	epoll_ctl(emulator->host->epoll, EPOLL_CTL_ADD, writer->socket, &wanted);
	return 0;
}

static void flush(struct emulator *emulator)
{
	struct ring_orders *orders = &emulator->rings->orders;

	if (orders->unsent.size == 0)
		return;
	if (orders->writer.pid == 0 && start_writer(emulator) < 0)
		return;
	ring_orders_flush(orders);
}

static void write_record(void *data, const struct machine_record *record)
{
	struct emulator *emulator = data;
	const struct perf_event_attr *attr = &record->event->spec.attr.perf;
	struct stand_in *target =
		stand_ins_of_event(emulator->stand_ins, output_ring_id(record->event));

	if (!target)
		return;

	struct mapped_ring *ring = ring_of(target);
	struct ring_order order = {
		.kind = RING_WRITE,
		.file = target->number,
		.author = { .id = record->event->id,
			    .wakeup_events = attr->watermark ? 0 : attr->wakeup_events,
			    .sample_id_words = (uint32_t)record->sample_id_words },
	};

	for (size_t i = 0; i < record->sample_id_words; i++)
		order.author.sample_id[i] = record->sample_id[i];
	if (ring->shape.size / record->header->size >= RECORDS_OF_ROOMY_RING)
		emulator->rings->quiet_records++;
	if (ring->shape.size > 0) {
		ring_order_add(&emulator->rings->orders.unsent, order, record->header);
		emulator->rings->needs_sync = true;
		return;
	}
	if (ring->early.size == 0)
		VEC_PUSH(&emulator->rings->unfound, target->number);
	if (ring->early.size < MOST_EARLY_BYTES)
		ring_order_add(&ring->early, order, record->header);
}

/* FUSE hears nothing of fcntl() either, but the settings are kept in the open file. */
static void read_signal(const struct emulator *emulator, struct stand_in *stand_in)
{
	struct overflow_signal *signal = &ring_of(stand_in)->signal;
	const pid_t task = task_exists(stand_in->task) ? stand_in->task : stand_in->process;
	char link[FD_LINK_SIZE];

	program_fd_link(task, stand_in->fd, link);
	if (stand_ins_of_link(emulator->stand_ins, link) != stand_in)
		return;

	AUTO_FD int copy = task_copy_fd(task, stand_in->fd);

	if (copy < 0)
		return;
	fcntl(copy, F_GETOWN_EX, &signal->owner);
	signal->number = fcntl(copy, F_GETSIG);
	signal->fd = stand_in->fd;
	signal->holder = task;
}

static void signal_overflow(void *data, const struct open_event *event, bool is_last)
{
	struct emulator *emulator = data;
	struct stand_in *stand_in = stand_ins_of_event(emulator->stand_ins, event->id);

	if (!stand_in)
		return;

	struct mapped_ring *ring = ring_of(stand_in);
	const uint64_t now = emulator->rings->pass_began_at;

	/* A program asks for signals soon after it has opened or started an event, or never. */
	if (now >= ring->signal_known_until) {
		read_signal(emulator, stand_in);
		ring->pause_between_signal_reads =
			MIN(2 * ring->pause_between_signal_reads + NS_PER_MS,
			    LONGEST_PAUSE_BETWEEN_SIGNAL_READS_MS * NS_PER_MS);
		if (ring->signal.owner.pid != 0)
			ring->pause_between_signal_reads = LATELY_MS * NS_PER_MS;
		ring->signal_known_until = now + ring->pause_between_signal_reads;
	}
	/* A handler would take such a mapping for a ring. */
	if (ring->signal.owner.pid == 0 || ring->is_misshapen)
		return;
	emulator->rings->quiet_records = 0;
	ring->signal.is_last = is_last;
	ring->signal.place = ring->place;
	ring_order_add(&emulator->rings->signals,
		       (struct ring_order){ .kind = RING_SIGNAL,
					    .file = stand_in->number,
					    .signal = ring->signal },
		       NULL);
}

void rings_prepare_start(struct emulator *emulator, struct stand_in *stand_in)
{
	struct mapped_ring *ring = stand_in->ring;

	if (!ring)
		return;
	ring->signal_known_until = 0;
	ring->pause_between_signal_reads = 0;
	/* A signal may be pending whose record was written before the last handler ran. */
	if (ring->signal.owner.pid != 0 && ring->shape.size > 0)
		give_order(emulator->rings,
			   (struct ring_order){ .kind = RING_SHOW_HEAD, .file = stand_in->number });
}

void rings_wake(const struct emulator *emulator, const struct stand_in *stand_in)
{
	if (stand_in->poll_handle != 0)
		event_fs_wake(emulator->event_fs, stand_in->poll_handle);
}

/* The poll that this wakes syncs the rings before it answers. */
static void hang_up(void *data, const struct open_event *event)
{
	const struct emulator *emulator = data;
	struct stand_in *stand_in = stand_ins_of_event(emulator->stand_ins, event->id);

	if (!stand_in)
		return;
	stand_in->has_hung_up = true;
	rings_wake(emulator, stand_in);
}

struct record_sink rings_sink(struct emulator *emulator)
{
	return (struct record_sink){ .write = write_record,
				     .overflow = signal_overflow,
				     .hang_up = hang_up,
				     .data = emulator };
}

static struct ring_shape shape_of(const struct open_event *event,
				  const struct file_mapping *mapping)
{
	const struct perf_event_attr *attr = &event->spec.attr.perf;
	struct ring_shape shape = { .size = mapping->size - (uint64_t)sysconf(_SC_PAGESIZE),
				    .overwrites = !mapping->is_writable,
				    .is_backward = attr->write_backward };

	shape.watermark = shape.size / 2;
	if (attr->watermark && attr->wakeup_watermark > 0)
		shape.watermark = MIN(attr->wakeup_watermark, shape.size);
	return shape;
}

static void enter_mapping(struct emulator *emulator, const struct file_mapping *mapping)
{
	struct stand_in *stand_in = stand_ins_at(emulator->stand_ins, mapping->number);
	struct open_event *event =
		stand_in ? kernel_find_event(emulator->kernel, stand_in->event_id) : NULL;

	if (!event)
		return;

	const struct ring_shape shape = shape_of(event, mapping);
	struct mapped_ring *ring = ring_of(stand_in);

	stand_in->was_mapped = true;
	if (mapping->offset != 0 || (shape.size & (shape.size - 1))) {
		ring->is_misshapen = ring->shape.size == 0;
		notice_once(
			&emulator->host->notices,
			"a mapping of an event stays empty: it is an AUX area, or its size is not one page and a power of two, which Linux would refuse");
		return;
	}
	output_note_mapping(emulator->kernel, event);
	ring->is_misshapen = false;
	if (shape.size > 0 || ring->shape.size == 0)
		ring->place = (struct ring_place){ .start = mapping->address,
						   .end = mapping->address + mapping->size };
	/* A program may map the first page once more, beside its ring. */
	if (shape.size == 0 || !emulator->kernel->can_fill_rings ||
	    (shape.size == ring->shape.size && shape.overwrites == ring->shape.overwrites))
		return;
	ring->shape = shape;
	give_order(
		emulator->rings,
		(struct ring_order){ .kind = RING_MAP, .file = stand_in->number, .shape = shape });
	buf_add(&emulator->rings->orders.unsent, buf_text(&ring->early), ring->early.size);
	buf_free(&ring->early);
}

void rings_look_for(struct emulator *emulator, pid_t task)
{
	AUTO_VEC struct file_mappings mappings = { 0 };

	emulator_unlock(emulator);
	program_list_mappings(task, &mappings);
	emulator_lock(emulator);
	VEC_EACH(mapping, &mappings)
		enter_mapping(emulator, mapping);
	emulator->rings->looked_at = monotonic_ns();
	flush(emulator);
}

bool rings_looked_lately(const struct emulator *emulator)
{
	return monotonic_ns() < emulator->rings->looked_at + LATELY_MS * NS_PER_MS;
}

void rings_release(struct emulator *emulator, struct stand_in *stand_in)
{
	AUTO_FREE struct mapped_ring *ring = TAKE(stand_in->ring);

	if (!ring)
		return;
	if (ring->shape.size > 0) {
		give_order(emulator->rings,
			   (struct ring_order){ .kind = RING_UNMAP, .file = stand_in->number });
		flush(emulator);
	}
	VEC_REMOVE(&emulator->rings->unfound, stand_in->number);
	buf_free(&ring->early);
}

/* Many events never get a ring, so the pauses between looks grow. Linux drops their records too. */
static void look_for_unfound(struct emulator *emulator)
{
	struct rings *rings = emulator->rings;

	for (size_t i = rings->unfound.n; i > 0; i = MIN(i - 1, rings->unfound.n)) {
		const uint32_t number = rings->unfound.at[i - 1];
		struct stand_in *stand_in = stand_ins_at(emulator->stand_ins, number);
		struct mapped_ring *ring = stand_in->ring;
		const uint64_t now = monotonic_ns();

		if (now < ring->next_look)
			continue;
		ring->pause_between_looks = MIN(2 * ring->pause_between_looks + NS_PER_MS,
						LONGEST_PAUSE_BETWEEN_LOOKS_MS * NS_PER_MS);
		ring->next_look = now + ring->pause_between_looks;
		if (ring->early.size > 0)
			rings_look_for(emulator, task_exists(stand_in->task) ? stand_in->task
									     : stand_in->process);
		stand_in = stand_ins_at(emulator->stand_ins, number);
		if (stand_in && stand_in->ring)
			buf_free(&stand_in->ring->early);
		VEC_REMOVE(&rings->unfound, number);
	}
}

/* Says whether a sample was waiting for the mappings of its process. */
static bool read_wanted_maps(struct emulator *emulator)
{
	struct map_wish wish;
	bool was_wanted = false;

	while (samplers_take_wish(emulator->kernel->samplers, &wish)) {
		emulator_unlock(emulator);

		struct memory_map map =
			memory_map_read(task_exists(wish.task) ? wish.task : wish.process);

		emulator_lock(emulator);
		samplers_enter_map(emulator->kernel->samplers, wish.process, &map);
		was_wanted = true;
	}
	return was_wanted;
}

void rings_pass_on(struct emulator *emulator)
{
	struct rings *rings = emulator->rings;

	if (rings->orders.unsent.size > MOST_UNSENT_BYTES) {
		catch_up_on_tasks(emulator->kernel);
		return;
	}
	rings->pass_began_at = monotonic_ns();
	catch_up_on_records(emulator->kernel);
	for (int waits = 1; read_wanted_maps(emulator); waits++)
		catch_up_on_marked_records(emulator->kernel, waits < MOST_WAITS_FOR_MAPS);
	look_for_unfound(emulator);
	if (rings->signals.size > 0) {
		buf_add(&rings->orders.unsent, rings->signals.data, rings->signals.size);
		buf_cut(&rings->signals, 0);
		rings->needs_sync = true;
	}
	flush(emulator);
}

size_t rings_take_quiet_records(struct emulator *emulator)
{
	const size_t count = emulator->rings->quiet_records;

	emulator->rings->quiet_records = 0;
	return count;
}

void rings_sync(struct emulator *emulator)
{
	struct rings *rings = emulator->rings;

	rings_pass_on(emulator);
	if (rings->needs_sync) {
		give_order(rings, (struct ring_order){ .kind = RING_SYNC,
						       .sync = ++rings->last_sync_sent });
		rings->needs_sync = false;
		flush(emulator);
	}

	const uint64_t awaited = rings->last_sync_sent;
	const uint64_t deadline = monotonic_ns() + LONGEST_SYNC_MS * NS_PER_MS;

	while (rings->last_sync_done < awaited && emulator_wait(emulator, deadline))
		continue;
}

void rings_give_order(struct emulator *emulator, struct ring_order order)
{
	give_order(emulator->rings, order);
	flush(emulator);
}

void rings_pause(struct emulator *emulator, const struct stand_in *stand_in, bool is_paused)
{
	give_order(emulator->rings, (struct ring_order){ .kind = RING_PAUSE,
							 .file = stand_in->number,
							 .is_paused = is_paused });
}

/* Linux wakes whoever waits on any of the events that write to the ring. */
static void announce_news(struct emulator *emulator, struct stand_in *owner)
{
	if (!owner || owner->has_news)
		return;
	owner->has_news = true;
	for (uint32_t number = 0; number < stand_ins_end(emulator->stand_ins); number++) {
		const struct stand_in *stand_in = stand_ins_at(emulator->stand_ins, number);
		const struct open_event *event =
			stand_in ? kernel_find_event(emulator->kernel, stand_in->event_id) : NULL;

		if (event && output_ring_id(event) == owner->event_id)
			rings_wake(emulator, stand_in);
	}
}

void rings_take_reports(struct emulator *emulator)
{
	struct ring_report report;
	struct open_event *author;

	flush(emulator);
	while (ring_orders_next_report(&emulator->rings->orders, &report)) {
		switch (report.kind) {
		case RING_HAS_NEWS:
			announce_news(emulator, stand_ins_at(emulator->stand_ins, report.value));
			break;
		case RING_LOST_ONE:
			author = kernel_find_event(emulator->kernel, report.value);
			if (author)
				count_add_lost(author, 1);
			break;
		case RING_IS_SYNCED:
			emulator->rings->last_sync_done = report.value;
			pthread_cond_broadcast(&emulator->progress);
			break;
		}
	}
}
