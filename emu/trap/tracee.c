#include "emu/trap/tracee.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "emu/kernel/ring_buffer.h"

enum {
	LARGEST_ERRNO = 4095
};

bool tracee_find_file(const struct tracee *tracee, int fd, char path[PATH_MAX])
{
	AUTO_FREE char *link = fd == AT_FDCWD ? xasprintf("/proc/%d/cwd", tracee->id)
					      : xasprintf("/proc/%d/fd/%d", tracee->id, fd);
	const ssize_t length = readlink(link, path, PATH_MAX - 1);

	path[MAX(length, 0)] = '\0';
	return *path == '/';
}

int tracee_write(const struct tracee *tracee, uint64_t address, const void *data, size_t size)
{
	const struct iovec local = { .iov_base = (void *)data, .iov_len = size };
	const struct iovec remote = { .iov_base = (void *)(uintptr_t)address, .iov_len = size };

	return process_vm_writev(tracee->id, &local, 1, &remote, 1, 0) == (ssize_t)size ? 0
											: -EFAULT;
}

uint64_t tracee_argument(const struct tracee *tracee, int index)
{
	return registers_argument(&tracee->registers, index);
}

void tracee_answer(const struct tracee *tracee, int64_t result)
{
	struct registers registers = tracee->registers;

	registers_set_result(&registers, result);
	registers_write_with_number(tracee->id, &registers, -1);
}

void tracee_change_call(const struct tracee *tracee, int number, int index, uint64_t value)
{
	struct registers registers = tracee->registers;

	registers_set_argument(&registers, index, value);
	registers_write_with_number(tracee->id, &registers, number);
}

void tracee_replace_call(struct tracee *tracee, int number,
			 const uint64_t arguments[CALL_ARGUMENTS], enum awaited_stop end)
{
	struct registers registers = tracee->registers;

	for (int i = 0; i < CALL_ARGUMENTS; i++)
		registers_set_argument(&registers, i, arguments[i]);
	registers_write_with_number(tracee->id, &registers, number);
	tracee->awaits = end;
}

/* The task maps its page in place of its call, and then makes that call again. */
static void ask_for_page(struct tracee *tracee)
{
	const uint64_t arguments[CALL_ARGUMENTS] = { 0, PATH_MAX, PROT_READ | PROT_WRITE,
						     MAP_PRIVATE | MAP_ANONYMOUS, UINT64_MAX };

	tracee_replace_call(tracee, SYS_mmap, arguments, AWAITS_PAGE);
}

void tracee_change_path(struct tracee *tracee, int index, const struct buf *path)
{
	if (path->size >= PATH_MAX) {
		tracee_answer(tracee, -ENAMETOOLONG);
		return;
	}
	if (!tracee->page) {
		ask_for_page(tracee);
		return;
	}
	if (tracee_write(tracee, tracee->page, path->data, path->size + 1) < 0) {
		tracee_answer(tracee, -EFAULT);
		return;
	}
	tracee_change_call(tracee, registers_number(&tracee->registers), index, tracee->page);
	tracee->awaits = AWAITS_END;
}

/* Only ptrace can write to it if the program has mapped it read-only. */
static void fill_first_page(const struct tracee *tracee, uint64_t address, uint64_t ring_size)
{
	union {
		struct perf_event_mmap_page page;
		long words[sizeof(struct perf_event_mmap_page) / sizeof(long)];
	} content = { .words = { 0 } };

	ring_page_init(&content.page, ring_size);
	for (size_t i = 0; i < ARRAY_SIZE(content.words); i++)
		if (content.words[i] != 0)
			ptrace(PTRACE_POKEDATA, tracee->id, (uintptr_t)(address + i * sizeof(long)),
			       content.words[i]);
}

void tracee_end_call(struct tracee *tracee)
{
	const enum awaited_stop stop = tracee->awaits;
	struct registers after;

	tracee->awaits = AWAITS_NOTHING;
	if (registers_read(tracee->id, &after) < 0)
		return;

	int64_t result = registers_result(&after);
	const bool has_failed = result < 0 && result >= -LARGEST_ERRNO;

	/* Linux's perf_event_open never fails with EINTR. */
	if (stop == AWAITS_OPEN_END && result == RESTART_IF_HANDLER_ALLOWS)
		result = RESTART_ALWAYS;
	if (stop == AWAITS_SEEK && !has_failed)
		result = tracee->answer;
	if (stop == AWAITS_MAPPING && !has_failed)
		fill_first_page(tracee, (uint64_t)result, (uint64_t)tracee->answer);
	if (stop == AWAITS_PAGE && !has_failed) {
		tracee->page = (uint64_t)result;
		registers_repeat_call(&tracee->registers);
	} else {
		registers_set_result(&tracee->registers, result);
	}
	registers_write(tracee->id, &tracee->registers);
}
