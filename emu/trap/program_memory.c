#include "emu/trap/program_memory.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

int program_read(pid_t task, uint64_t address, void *data, size_t size)
{
	const struct iovec local = { .iov_base = data, .iov_len = size };
	const struct iovec remote = { .iov_base = (void *)(uintptr_t)address, .iov_len = size };
	const ssize_t done = process_vm_readv(task, &local, 1, &remote, 1, 0);

	if (done < 0)
		return -errno;
	return (size_t)done == size ? 0 : -EFAULT;
}

int program_read_string(pid_t task, uint64_t address, size_t limit, struct buf *out)
{
	/* A piece that is aligned to its size never runs into a page after the string's last. */
	char piece[512];

	while (out->size < limit) {
		const uint64_t start = address + out->size;
		const size_t size = sizeof(piece) - (size_t)(start % sizeof(piece));
		const int r = program_read(task, start, piece, size);

		if (r < 0)
			return r;

		const size_t length = strnlen(piece, size);

		buf_add(out, piece, length);
		if (length < size)
			break;
	}
	return out->size < limit ? 0 : -E2BIG;
}
