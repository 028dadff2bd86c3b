#include "emu/cpu/address_space.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"

enum {
	/* The usual vm.mmap_min_addr. */
	LOWEST_ADDRESS = 0x10000
};

void address_space_free(struct address_space *space)
{
	close_fd(&space->memory);
	free(space->mappings.at);
	buf_free(&space->text);
}

static int open_file(const struct address_space *space, const char *name, int flags)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/%s", space->thread, name);
	const int fd = open(path, flags | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

bool address_space_has_one_thread(const struct address_space *space)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/task", space->thread);
	struct stat status;

	/* A directory has two links, and one for each directory in it. */
	return stat(path, &status) == 0 && status.st_nlink == 3;
}

/* "START-END rwxp OFFSET DEVICE INODE PATH" */
static struct memory_mapping parse_line(char *line)
{
	struct memory_mapping mapping = { .path = "" };

	mapping.range.start = strtoull(line, &line, 16);
	mapping.range.end = strtoull(line + (*line == '-'), &line, 16);

	const char *permissions = text_next_word(&line);

	/* Each exec waits for this, and most lines are of no further interest. */
	if (strlen(permissions) != 4 || permissions[2] != 'x')
		return mapping;
	mapping.is_writable = permissions[1] == 'w';
	mapping.is_executable = true;
	mapping.is_private = permissions[3] == 'p';
	mapping.offset = strtoull(text_next_word(&line), NULL, 16);
	text_next_word(&line);
	mapping.inode = strtoull(text_next_word(&line), NULL, 10);
	mapping.path = text_rest(line);
	return mapping;
}

int address_space_list(struct address_space *space)
{
	AUTO_FD int fd = open_file(space, "maps", O_RDONLY);

	if (fd < 0)
		return fd;

	const int r = io_read_fd(fd, SIZE_MAX / 2, &space->text);
	char *rest = space->text.data;

	if (r < 0)
		return r;
	for (char *line = strsep(&rest, "\n"); line && *line; line = strsep(&rest, "\n"))
		VEC_PUSH(&space->mappings, parse_line(line));
	return 0;
}

const struct memory_mapping *address_space_find(const struct address_space *space, uint64_t address)
{
	VEC_EACH(mapping, &space->mappings)
		if (range_has(mapping->range, address))
			return mapping;
	return NULL;
}

uint64_t address_space_gap_below(const struct address_space *space, uint64_t address, size_t size)
{
	uint64_t gap_start = LOWEST_ADDRESS;
	uint64_t best = 0;

	VEC_EACH(mapping, &space->mappings) {
		if (mapping->range.start > address)
			break;
		if (mapping->range.start >= gap_start + size)
			best = mapping->range.start - size;
		gap_start = MAX(gap_start, mapping->range.end);
	}
	return best;
}

int address_space_open_memory(struct address_space *space)
{
	if (space->memory < 0)
		space->memory = open_file(space, "mem", O_RDWR);
	return MIN(space->memory, 0);
}

static int transfer_result(ssize_t done, size_t size)
{
	if (done < 0)
		return -errno;
	/* The file stays with the process that it was opened for, and is empty after its end. */
	if (done == 0)
		return -ESRCH;
	return (size_t)done == size ? 0 : -EFAULT;
}

int address_space_read(const struct address_space *space, uint64_t address, void *data, size_t size)
{
	return transfer_result(pread(space->memory, data, size, (off_t)address), size);
}

int address_space_write(const struct address_space *space, uint64_t address, const void *data,
			size_t size)
{
	return transfer_result(pwrite(space->memory, data, size, (off_t)address), size);
}
