#include "emu/trap/ring_writer.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/time.h"
#include "emu/trap/event_mount.h"

enum {
	ORDER_SPACE = 256 * 1024,
	LONGEST_SILENCE_MS = 100,
};

struct ring_writer {
	int root;
	pid_t server;
	VEC(struct ring_buffer) rings;                    /* By the file's number. */
	VEC(struct perf_event_mmap_page *) counter_pages; /* Likewise. */
	VEC(uint64_t) silent_since;                       /* Likewise. 0 while signals are sent. */
	VEC(struct ring_report) reports;
};

static struct ring_buffer *ring_of(struct ring_writer *writer, uint32_t file)
{
	while (writer->rings.n <= file)
		VEC_PUSH(&writer->rings, (struct ring_buffer){ 0 });
	return &writer->rings.at[file];
}

static void unmap_ring(struct ring_buffer *ring)
{
	if (ring->page)
		munmap(ring->page, (size_t)sysconf(_SC_PAGESIZE) + ring->size);
	*ring = (struct ring_buffer){ 0 };
}

/* NULL if it fails. */
static void *map_file(const struct ring_writer *writer, uint32_t file, size_t size)
{
	char name[EVENT_FILE_NAME_SIZE];

	event_file_name(writer->server, file, name);

	AUTO_FD int fd = openat(writer->root, name, O_RDWR);
	void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return address == MAP_FAILED ? NULL : address;
}

static void map_ring(struct ring_writer *writer, const struct ring_order *order)
{
	const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
	struct ring_buffer *ring = ring_of(writer, order->file);

	unmap_ring(ring);

	char *address = map_file(writer, order->file, page_size + order->shape.size);

	if (!address)
		return;
	*ring = (struct ring_buffer){ .page = (void *)address,
				      .data = address + page_size,
				      .size = order->shape.size,
				      .watermark = order->shape.watermark,
				      .overwrites = order->shape.overwrites,
				      .is_backward = order->shape.is_backward };
	ring_page_init(ring->page, ring->size);
}

static struct perf_event_mmap_page **counter_page_of(struct ring_writer *writer, uint32_t file)
{
	while (writer->counter_pages.n <= file)
		VEC_PUSH(&writer->counter_pages, NULL);
	return &writer->counter_pages.at[file];
}

static void show_counter(struct ring_writer *writer, const struct ring_order *order)
{
	struct perf_event_mmap_page **page = counter_page_of(writer, order->file);

	if (!*page)
		*page = map_file(writer, order->file, sizeof(**page));
	if (*page)
		counter_view_write(&order->counter, *page);
}

static void drop_counter(struct ring_writer *writer, uint32_t file)
{
	struct perf_event_mmap_page **page = counter_page_of(writer, file);

	if (*page)
		munmap(*page, sizeof(**page));
	*page = NULL;
}

static void add_report(struct ring_writer *writer, struct ring_report report)
{
	VEC_PUSH(&writer->reports, report);
}

static void write_record(struct ring_writer *writer, const struct ring_order *order)
{
	struct ring_buffer *ring = ring_of(writer, order->file);

	if (!ring->page)
		return;
	switch (ring_buffer_write(ring, &order->author, (const void *)(order + 1))) {
	case RING_WAKES_READER:
		add_report(writer,
			   (struct ring_report){ .kind = RING_HAS_NEWS, .value = order->file });
		break;
	case RING_DROPPED:
		add_report(writer, (struct ring_report){ .kind = RING_LOST_ONE,
							 .value = order->author.id });
		break;
	case RING_WRITTEN:
		break;
	}
}

/* Sets O_ASYNC through descriptor number @number, which is what si_fd will say. */
static void set_async_as(int fd, int number)
{
	AUTO_FD int displaced = dup(number);

	dup2(fd, number);
	fcntl(number, F_SETFL, O_ASYNC);
	if (displaced >= 0)
		dup2(displaced, number);
	else
		close(number);
}

/*
 * Only the kernel may send a signal with POLL_IN or POLL_HUP, and si_fd, as an event's has them.
 * So a socket of ours is given the program's settings, and then gets data or is shut down.
 */
static void send_signal(const struct overflow_signal *signal)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
		return;
	fcntl(ends[0], F_SETOWN_EX, &signal->owner);
	fcntl(ends[0], F_SETSIG, signal->number);
	set_async_as(ends[0], signal->fd);
	if (signal->is_last)
		shutdown(ends[1], SHUT_RDWR);
	else
		send(ends[1], "", 1, 0);
	/* In this order, since the other end's close would signal again. */
	close(ends[0]);
	close(ends[1]);
}

static bool is_gone(const char *link)
{
	struct stat status;

	return lstat(link, &status) < 0 && errno == ENOENT;
}

static bool has_let_go(const struct overflow_signal *signal)
{
	AUTO_FREE char *descriptor = xasprintf("/proc/%d/fd/%d", signal->holder, signal->fd);
	AUTO_FREE char *mapping = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
					    signal->holder, signal->place.start, signal->place.end);

	return is_gone(descriptor) || (signal->place.end != 0 && is_gone(mapping));
}

/*
 * Our signals are late. Linux's would have come before the program unmapped its ring or closed the
 * event, and a handler that ran now would crash. If the event outlives that, they are sent again.
 */
static bool is_too_late(struct ring_writer *writer, const struct ring_order *order)
{
	while (writer->silent_since.n <= order->file)
		VEC_PUSH(&writer->silent_since, 0);

	uint64_t *since = &writer->silent_since.at[order->file];

	if (!has_let_go(&order->signal)) {
		*since = 0;
		return false;
	}
	if (*since == 0)
		*since = monotonic_ns();
	return monotonic_ns() - *since < LONGEST_SILENCE_MS * NS_PER_MS;
}

static void obey(struct ring_writer *writer, const struct ring_order *order)
{
	switch (order->kind) {
	case RING_MAP:
		map_ring(writer, order);
		break;
	case RING_UNMAP:
		if (order->file < writer->silent_since.n)
			writer->silent_since.at[order->file] = 0;
		unmap_ring(ring_of(writer, order->file));
		break;
	case RING_PAUSE:
		ring_of(writer, order->file)->is_paused = order->is_paused;
		break;
	case RING_SHOW_HEAD:
		if (ring_of(writer, order->file)->page)
			ring_buffer_show_head(ring_of(writer, order->file));
		break;
	case RING_WRITE:
		write_record(writer, order);
		break;
	case RING_SIGNAL:
		if (!is_too_late(writer, order))
			send_signal(&order->signal);
		break;
	case RING_SHOW_COUNTER:
		show_counter(writer, order);
		break;
	case RING_DROP_COUNTER:
		drop_counter(writer, order->file);
		break;
	case RING_SYNC:
		add_report(writer,
			   (struct ring_report){ .kind = RING_IS_SYNCED, .value = order->sync });
		break;
	}
}

/* Gives how many of the bytes were whole orders. */
static size_t obey_all(struct ring_writer *writer, const char *bytes, size_t size)
{
	size_t done = 0;

	while (size - done >= sizeof(struct ring_order)) {
		const struct ring_order *order = (const void *)(bytes + done);

		if (size - done < order->size)
			break;
		obey(writer, order);
		done += order->size;
	}
	return done;
}

void ring_writer_run(int socket, int root)
{
	struct ring_writer writer = { .root = root, .server = getppid() };
	AUTO_FREE char *orders = xcalloc(1, ORDER_SPACE);
	size_t filled = 0;
	ssize_t got;

	hurry_this_thread();
	while ((got = read(socket, orders + filled, ORDER_SPACE - filled)) > 0) {
		filled += (size_t)got;

		const size_t done = obey_all(&writer, orders, filled);

		filled -= done;
		memmove(orders, orders + done, filled);
		io_write_all(socket, writer.reports.at,
			     writer.reports.n * sizeof(*writer.reports.at));
		writer.reports.n = 0;
	}
}
