#include "emu/trap/tracee.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>

enum {
	LARGEST_ERRNO = 4095,
	/* The kernel's own results for a call that a signal has interrupted. */
	RESTART_IF_HANDLER_ALLOWS = -512,
	RESTART_ALWAYS = -513,
};

int tracee_read(const struct tracee *tracee, uint64_t address, void *data, size_t size)
{
	const struct iovec local = { .iov_base = data, .iov_len = size };
	const struct iovec remote = { .iov_base = (void *)(uintptr_t)address, .iov_len = size };
	const ssize_t done = process_vm_readv(tracee->id, &local, 1, &remote, 1, 0);

	if (done < 0)
		return -errno;
	return (size_t)done == size ? 0 : -EFAULT;
}

int tracee_write(const struct tracee *tracee, uint64_t address, const void *data, size_t size)
{
	const struct iovec local = { .iov_base = (void *)data, .iov_len = size };
	const struct iovec remote = { .iov_base = (void *)(uintptr_t)address, .iov_len = size };

	return process_vm_writev(tracee->id, &local, 1, &remote, 1, 0) == (ssize_t)size ? 0
											: -EFAULT;
}

int tracee_read_path(const struct tracee *tracee, uint64_t address, struct buf *out)
{
	/* A piece that is aligned to its size never runs into a page after the string's last. */
	char piece[512];

	while (out->size < PATH_MAX) {
		const uint64_t start = address + out->size;
		const size_t size = sizeof(piece) - (size_t)(start % sizeof(piece));
		const int r = tracee_read(tracee, start, piece, size);

		if (r < 0)
			return r;

		const size_t length = strnlen(piece, size);

		buf_add(out, piece, length);
		if (length < size)
			break;
	}
	return out->size < PATH_MAX ? 0 : -ENAMETOOLONG;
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

/* The task maps its page in place of its call, and then makes that call again. */
static void ask_for_page(struct tracee *tracee)
{
	const uint64_t arguments[] = {
		0, PATH_MAX, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, UINT64_MAX, 0
	};
	struct registers registers = tracee->registers;

	for (size_t i = 0; i < ARRAY_SIZE(arguments); i++)
		registers_set_argument(&registers, (int)i, arguments[i]);
	registers_write_with_number(tracee->id, &registers, SYS_mmap);
	tracee->awaits = AWAITS_PAGE;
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

void tracee_end_call(struct tracee *tracee)
{
	const enum awaited_stop stop = tracee->awaits;
	struct registers after;

	tracee->awaits = AWAITS_NOTHING;
	if (registers_read(tracee->id, &after) < 0)
		return;

	int64_t result = registers_result(&after);

	/* Linux's perf_event_open never fails with EINTR. */
	if (stop == AWAITS_OPEN_END && result == RESTART_IF_HANDLER_ALLOWS)
		result = RESTART_ALWAYS;
	if (stop == AWAITS_PAGE && (result > 0 || result < -LARGEST_ERRNO)) {
		tracee->page = (uint64_t)result;
		registers_repeat_call(&tracee->registers);
	} else {
		registers_set_result(&tracee->registers, result);
	}
	registers_write(tracee->id, &tracee->registers);
}
