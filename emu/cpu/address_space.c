#include "emu/cpu/address_space.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"

enum {
	/* The usual vm.mmap_min_addr. */
	LOWEST_ADDRESS = 0x10000
};

/* PROCMAP_QUERY of Linux 6.11, which older headers lack. */
struct mapping_query {
	uint64_t size, wanted, address;
	uint64_t start, end, flags, page_size, offset, inode;
	uint32_t major, minor, name_size, build_id_size;
	uint64_t name, build_id;
};

#define QUERY_MAPPING _IOWR('f', 17, struct mapping_query)

enum {
	QUERY_WRITABLE = 0x02,
	QUERY_EXECUTABLE = 0x04,
	QUERY_SHARED = 0x08,
	QUERY_NEXT = 0x10,
	QUERY_OF_FILE = 0x20,
};

void address_space_free(struct address_space *space)
{
	close_fd(&space->memory);
	free(space->mappings.at);
	arena_free(&space->arena);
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

static int read_mappings(struct address_space *space, int fd)
{
	AUTO_BUF struct buf text = { 0 };
	const int r = io_read_fd(fd, SIZE_MAX / 2, &text);
	char *rest = arena_strdup(&space->arena, buf_text(&text));

	if (r < 0)
		return r;
	space->mappings.n = 0;
	for (char *line = strsep(&rest, "\n"); line && *line; line = strsep(&rest, "\n"))
		VEC_PUSH(&space->mappings, parse_line(line));
	return 0;
}

int address_space_list(struct address_space *space)
{
	AUTO_FD int fd = open_file(space, "maps", O_RDONLY);

	return fd < 0 ? fd : read_mappings(space, fd);
}

/* False if the kernel does not answer. */
static bool query_code(struct address_space *space, int fd)
{
	char path[PATH_MAX];

	space->mappings.n = 0;
	for (uint64_t address = 0;;) {
		struct mapping_query query = { .size = sizeof(query),
					       .wanted = QUERY_NEXT | QUERY_EXECUTABLE |
							 QUERY_OF_FILE,
					       .address = address,
					       .name_size = sizeof(path),
					       .name = (uintptr_t)path };

		path[0] = '\0';
		if (ioctl(fd, QUERY_MAPPING, &query) < 0)
			return errno == ENOENT;
		VEC_PUSH(&space->mappings,
			 (struct memory_mapping){ .range = { query.start, query.end },
						  .offset = query.offset,
						  .inode = query.inode,
						  .path = arena_strdup(&space->arena, path),
						  .is_writable = query.flags & QUERY_WRITABLE,
						  .is_executable = true,
						  .is_private = !(query.flags & QUERY_SHARED) });
		address = query.end;
	}
}

int address_space_list_code(struct address_space *space)
{
	AUTO_FD int fd = open_file(space, "maps", O_RDONLY);

	if (fd < 0)
		return fd;
	return query_code(space, fd) ? 0 : read_mappings(space, fd);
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
