#include "emu/trap/traced_files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "emu/trap/program_files.h"

void traced_getcwd(struct trace_context *context, struct tracee *tracee)
{
	char directory[PATH_MAX];

	if (!tracee_find_file(tracee, AT_FDCWD, directory))
		return;

	const char *name = context->view.shown_name(context->view.data, directory);

	if (!name)
		return;

	const size_t size = strlen(name) + 1;

	if (tracee_argument(tracee, 1) < size)
		tracee_answer(tracee, -ERANGE);
	else if (tracee_write(tracee, tracee_argument(tracee, 0), name, size) < 0)
		tracee_answer(tracee, -EFAULT);
	else
		tracee_answer(tracee, (int64_t)size);
}

/* Appends a record of getdents64. The older getdents has the type after the name. */
static void add_record(struct buf *out, const struct directory_entry *entry, uint64_t next,
		       bool is_old)
{
	const size_t start = out->size;
	const size_t name_size = strlen(entry->name) + 1;
	const size_t used =
		2 * sizeof(uint64_t) + sizeof(uint16_t) + sizeof(entry->type) + name_size;
	const uint16_t size = (uint16_t)((used + 7) / 8 * 8);

	buf_add(out, &entry->number, sizeof(entry->number));
	buf_add(out, &next, sizeof(next));
	buf_add(out, &size, sizeof(size));
	if (!is_old)
		buf_putc(out, (char)entry->type);
	buf_add(out, entry->name, name_size);
	while (out->size < start + size)
		buf_putc(out, '\0');
	if (is_old)
		out->data[out->size - 1] = (char)entry->type;
}

/*
 * The copy would list its entries in an order of its own, and perf depends on Linux's. The file's
 * position counts the entries that were given, so the task makes an lseek in place of its call.
 */
void traced_getdents(struct trace_context *context, struct tracee *tracee)
{
	const int fd = (int)tracee_argument(tracee, 0);
	const bool is_old = registers_number(&tracee->registers) != SYS_getdents64;
	AUTO_VEC struct directory_entries entries = { 0 };
	AUTO_BUF struct buf records = { 0 };
	char directory[PATH_MAX];

	if (fd < 0 || !tracee_find_file(tracee, fd, directory) ||
	    !context->view.list(context->view.data, directory, &entries))
		return;

	uint64_t position = program_fd_position(tracee->id, fd);

	for (; position < entries.n; position++) {
		const size_t before = records.size;

		add_record(&records, &entries.at[position], position + 1, is_old);
		if (records.size > (uint32_t)tracee_argument(tracee, 2)) {
			buf_cut(&records, before);
			break;
		}
	}
	if (records.size == 0) {
		tracee_answer(tracee, position < entries.n ? -EINVAL : 0);
	} else if (tracee_write(tracee, tracee_argument(tracee, 1), records.data, records.size) <
		   0) {
		tracee_answer(tracee, -EFAULT);
	} else {
		const uint64_t arguments[CALL_ARGUMENTS] = { (uint64_t)fd, position, SEEK_SET };

		tracee_replace_call(tracee, SYS_lseek, arguments, AWAITS_SEEK);
		tracee->answer = (int64_t)records.size;
	}
}

static bool is_counter(const struct trace_context *context, const struct tracee *tracee, int index)
{
	return context->is_counter(context->data, tracee->id, (int)tracee_argument(tracee, index));
}

/* A socket can't be mapped. Nothing is ever written to a counter's pages, so plain memory does. */
void traced_mmap(struct trace_context *context, struct tracee *tracee)
{
	if (!is_counter(context, tracee, 4))
		return;

	const uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);
	const uint64_t ring_pages = (tracee_argument(tracee, 1) - 1) / page_size;
	const uint64_t flags = tracee_argument(tracee, 3) & ~(uint64_t)MAP_TYPE;
	const uint64_t arguments[CALL_ARGUMENTS] = {
		tracee_argument(tracee, 0), tracee_argument(tracee, 1), tracee_argument(tracee, 2),
		flags | MAP_PRIVATE | MAP_ANONYMOUS, UINT64_MAX
	};

	/* Linux takes the first page, and then a power of two. */
	if ((ring_pages & (ring_pages - 1)) != 0 || tracee_argument(tracee, 5) != 0) {
		tracee_answer(tracee, -EINVAL);
		return;
	}
	tracee_replace_call(tracee, SYS_mmap, arguments, AWAITS_MAPPING);
	tracee->answer = (int64_t)(ring_pages * page_size);
}

/* On arm64 the kernel has decided by now, and its result is no longer there to change. */
void traced_keep_reading(const struct trace_context *context, struct tracee *tracee)
{
	struct registers *registers = &tracee->registers;

	if (registers_read(tracee->id, registers) < 0 ||
	    registers_result(registers) != RESTART_IF_HANDLER_ALLOWS)
		return;

	const int number = registers_number(registers);

	if ((number != SYS_read && number != SYS_readv) || !is_counter(context, tracee, 0))
		return;
	registers_set_result(registers, RESTART_ALWAYS);
	registers_write(tracee->id, registers);
}
