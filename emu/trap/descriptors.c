#include "emu/trap/descriptors.h"

#include <sys/ioctl.h>

#include "base/text.h"
#include "base/time.h"
#include "emu/backing/host_event.h"
#include "emu/kernel/count.h"
#include "emu/trap/program_files.h"
#include "emu/trap/stand_in_io.h"

enum {
	/* The helper opens files ahead of need, several at each of its wake-ups. */
	FEWEST_ASKED = 2,
	MOST_ASKED = 16,
	LONGEST_WAIT_MS = 1000,
};

struct descriptors {
	bool has_tried_fuse;
	size_t asked;  /* Files that the helper was asked for, and that we have not yet received. */
	size_t wanted; /* It grows with use, so that a program with one event pays for few. */
	int spare;     /* A file that is ready, or a negative errno. */
	uint32_t spare_number;
};

struct descriptors *descriptors_new(void)
{
	struct descriptors *descriptors = xcalloc(1, sizeof(*descriptors));

	descriptors->spare = -EBADF;
	return descriptors;
}

void descriptors_free(struct emulator *emulator)
{
	for (uint32_t number = stand_ins_end(emulator->stand_ins); number > 0; number--) {
		struct stand_in *stand_in = stand_ins_at(emulator->stand_ins, number - 1);

		if (stand_in)
			stand_in_close(emulator, stand_in);
	}
	close_fd(&emulator->descriptors->spare);
	free(TAKE(emulator->descriptors));
}

static void start_event_fs(struct emulator *emulator)
{
	emulator->descriptors->has_tried_fuse = true;
	emulator_unlock(emulator);

	struct event_fs *fs = event_fs_start(&stand_in_file_ops, emulator);

	emulator_lock(emulator);
	emulator->event_fs = fs;
	emulator->kernel->can_fill_rings = fs && event_fs_has_rings(fs);
}

static void ask_for_files(struct emulator *emulator)
{
	struct descriptors *descriptors = emulator->descriptors;

	if (descriptors->asked >= FEWEST_ASKED)
		return;
	descriptors->wanted = MIN(descriptors->wanted + FEWEST_ASKED, MOST_ASKED);
	for (; descriptors->asked < descriptors->wanted; descriptors->asked++)
		event_fs_ask(emulator->event_fs, stand_ins_add(emulator->stand_ins)->number);
}

void descriptors_prepare(struct emulator *emulator)
{
	struct descriptors *descriptors = emulator->descriptors;

	if (!descriptors->has_tried_fuse && !emulator->is_traced)
		start_event_fs(emulator);
	if (!emulator->event_fs || descriptors->spare >= 0)
		return;
	ask_for_files(emulator);
	descriptors->asked--;
	emulator_unlock(emulator);
	descriptors->spare =
		event_mount_receive(event_fs_mount(emulator->event_fs), &descriptors->spare_number);
	emulator_lock(emulator);
}

static void close_hung_up_sockets(struct emulator *emulator)
{
	for (uint32_t number = 0; number < stand_ins_end(emulator->stand_ins); number++) {
		struct stand_in *stand_in = stand_ins_at(emulator->stand_ins, number);

		if (stand_in && event_socket_is_closed(&stand_in->socket))
			stand_in_close(emulator, stand_in);
	}
}

/* FUSE tells of closes in their order, so a close of our own comes after all the earlier ones. */
void descriptors_await_closes(struct emulator *emulator)
{
	struct descriptors *descriptors = emulator->descriptors;
	const uint64_t deadline = monotonic_ns() + LONGEST_WAIT_MS * NS_PER_MS;

	if (!emulator->event_fs) {
		close_hung_up_sockets(emulator);
		return;
	}
	if (descriptors->spare < 0)
		return;
	close_fd(&descriptors->spare);
	while (stand_ins_at(emulator->stand_ins, descriptors->spare_number) &&
	       emulator_wait(emulator, deadline))
		continue;
	descriptors_prepare(emulator);
}

static int make_socket(struct emulator *emulator, const struct open_event *event)
{
	struct stand_in *stand_in = stand_ins_add(emulator->stand_ins);
	struct event_socket socket;
	const int fd = event_socket_open(&socket, emulator->host->epoll,
					 TOKEN_STAND_INS + (uint64_t)stand_in->number);

	if (fd == -EOPNOTSUPP)
		notice_once(
			&emulator->host->notices,
			"the machine's events need /dev/fuse, or a kernel with CONFIG_AF_UNIX_OOB (Linux 5.15); this host offers neither");
	if (fd < 0) {
		stand_ins_remove(emulator->stand_ins, stand_in);
		return fd;
	}
	/* Only a program that counts itself has a use for the page. The tracer makes up for both.
	 */
	if (event->task && event->task->process == event->owner->process && !emulator->is_traced)
		notice_once(
			&emulator->host->notices,
			"without /dev/fuse a counter is a socket: it can't be mapped, and a signal can interrupt its read");
	stand_ins_set_socket(emulator->stand_ins, stand_in, socket);
	stand_ins_bind(emulator->stand_ins, stand_in, event->id);
	return fd;
}

int descriptors_make_stand_in(struct emulator *emulator, const struct open_event *event)
{
	struct descriptors *descriptors = emulator->descriptors;

	if (!emulator->event_fs)
		return make_socket(emulator, event);
	if (descriptors->spare < 0)
		return descriptors->spare;
	stand_ins_bind(emulator->stand_ins,
		       stand_ins_at(emulator->stand_ins, descriptors->spare_number), event->id);
	return TAKE_FD(descriptors->spare);
}

void descriptors_note_place(struct emulator *emulator, const struct open_event *event, pid_t task,
			    int fd)
{
	struct stand_in *stand_in = stand_ins_of_event(emulator->stand_ins, event->id);

	if (stand_in) {
		stand_in->task = task;
		stand_in->process = event->owner->process;
		stand_in->fd = fd;
	}
	if (backing_kind(count_backing(event)) == BACKING_PASS_THROUGH)
		host_event_seen_at(count_backing(event), task, event->owner->process, fd);
}

static uint64_t id_of_host_event(struct emulator *emulator, pid_t task, int fd)
{
	AUTO_FD int copy = task_copy_fd(task, fd);
	uint64_t id = 0;

	if (copy == -EOPNOTSUPP)
		notice_once(
			&emulator->host->notices,
			"before Linux 6.9, pmufs can't reach the sampling and software events of a process whose main thread has ended, so they can't lead a group");
	if (copy >= 0)
		ioctl(copy, PERF_EVENT_IOC_ID, &id);
	return id;
}

struct open_event *descriptors_identify(struct emulator *emulator, pid_t task, int fd)
{
	char link[FD_LINK_SIZE];
	uint64_t id = 0;

	program_fd_link(task, fd, link);

	const struct stand_in *stand_in = stand_ins_of_link(emulator->stand_ins, link);

	if (stand_in)
		id = stand_in->event_id;
	else if (streq(link, "anon_inode:[perf_event]"))
		id = id_of_host_event(emulator, task, fd);

	struct open_event *event = kernel_find_event(emulator->kernel, id);

	if (event)
		descriptors_note_place(emulator, event, task, fd);
	return event;
}
