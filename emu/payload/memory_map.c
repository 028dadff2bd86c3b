#include "emu/payload/memory_map.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/limits.h"
#include "base/text.h"

/* A line is "START-END rw-s OFFSET DEVICE INODE PATH". */
static void add_region(struct memory_map *map, const char *line)
{
	struct region region = { 0 };
	char rights[5] = "";
	int path_at = 0;

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
		   &region.start, &region.end, rights, &region.offset, &region.inode,
		   &path_at) != 5)
		return;
	region.path = line + path_at;
	region.is_readable = rights[0] == 'r';
	region.is_writable = rights[1] == 'w';
	region.is_executable = rights[2] == 'x';
	region.is_shared = rights[3] == 's';
	VEC_PUSH(&map->regions, region);
}

struct memory_map memory_map_read(pid_t task)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/maps", task);
	struct memory_map map = { 0 };
	struct error ignored;

	io_read_file(path, MAX_PROFILE_SIZE, &map.text, &ignored);
	for (char *rest = map.text.data, *line; (line = text_next(&rest, "\n"));)
		add_region(&map, line);
	return map;
}

void memory_map_free(struct memory_map *map)
{
	free(map->regions.at);
	buf_free(&map->text);
	*map = (struct memory_map){ 0 };
}

static int compare_with_region(const void *key, const void *item)
{
	const uint64_t address = *(const uint64_t *)key;
	const struct region *region = item;

	if (address < region->start)
		return -1;
	return address >= region->end;
}

const struct region *memory_map_find(const struct memory_map *map, uint64_t address)
{
	return VEC_SEARCH(&map->regions, &address, compare_with_region);
}

static uint64_t hash_code_regions(const struct memory_map *map)
{
	uint64_t hash = 0;

	VEC_EACH(region, &map->regions) {
		const uint64_t words[] = { hash, region->start, region->end, region->offset,
					   region->inode };

		if (region->is_executable && region->inode != 0)
			hash = text_hash(words, sizeof(words));
	}
	return hash;
}

bool memory_maps_have_same_code(const struct memory_map *a, const struct memory_map *b)
{
	return hash_code_regions(a) == hash_code_regions(b);
}

/* By now another file may have that path, or a device, whose very opening could do something. */
static int open_if_mapped(const struct region *region, const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_ino != region->inode)
		return -1;
	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

size_t region_read(const struct region *region, pid_t process, uint64_t address, void *data,
		   size_t size)
{
	if (region->inode == 0)
		return 0;

	AUTO_FREE char *in_own_root = xasprintf("/proc/%d/root%s", process, region->path);
	AUTO_FD int fd = open_if_mapped(region, region->path);

	if (fd < 0)
		fd = open_if_mapped(region, in_own_root);
	if (fd < 0)
		return 0;

	const ssize_t got = pread(fd, data, (size_t)MIN(size, region->end - address),
				  (off_t)(region->offset + address - region->start));

	return (size_t)MAX(got, 0);
}
