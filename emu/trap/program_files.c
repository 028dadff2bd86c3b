#include "emu/trap/program_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io.h"
#include "base/limits.h"
#include "base/text.h"
#include "emu/payload/memory_map.h"
#include "emu/trap/event_mount.h"

void program_fd_link(pid_t task, int fd, char link[FD_LINK_SIZE])
{
	char path[FD_LINK_SIZE];

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", task, fd);

	const ssize_t size = readlink(path, link, FD_LINK_SIZE - 1);

	link[MAX(size, 0)] = '\0';
}

/* The number after @label in the descriptor's fdinfo, or 0. */
static uint64_t read_fd_info(pid_t task, int fd, const char *label, int base)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/fdinfo/%d", task, fd);
	AUTO_BUF struct buf info = { 0 };
	struct error ignored;

	io_read_file(path, MAX_FILE_SIZE, &info, &ignored);

	const char *line = strstr(buf_text(&info), label);

	return line ? strtoull(line + strlen(label), NULL, base) : 0;
}

bool program_fd_closes_on_exec(pid_t task, int fd)
{
	return read_fd_info(task, fd, "flags:", 8) & O_CLOEXEC;
}

uint64_t program_fd_position(pid_t task, int fd)
{
	return read_fd_info(task, fd, "pos:", 10);
}

void program_list_mappings(pid_t task, struct file_mappings *mappings)
{
	AUTO(memory_map_free) struct memory_map map = memory_map_read(task);

	VEC_EACH(region, &map.regions) {
		const char *name = startswith(region->path, "/");
		const struct file_mapping mapping = { .number = name ? event_file_number(name) : 0,
						      .address = region->start,
						      .size = region->end - region->start,
						      .offset = region->offset,
						      .is_writable = region->is_writable };

		if (mapping.number != 0)
			VEC_PUSH(mappings, mapping);
	}
}
