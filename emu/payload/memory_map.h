/* A process's mappings, as /proc gives them. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"

struct region {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t inode; /* 0 if it is of no file. */
	const char *path;
	bool is_readable;
	bool is_writable;
	bool is_executable;
	bool is_shared;
};

/* All zero is empty. */
struct memory_map {
	VEC(struct region) regions; /* In the order of their addresses. */
	struct buf text;            /* The paths point into it. */
};

/* It may wait for the task. The map is empty if the task has ended, or if we may not look. */
struct memory_map memory_map_read(pid_t task);
void memory_map_free(struct memory_map *map);

/* NULL if nothing is mapped there. */
const struct region *memory_map_find(const struct memory_map *map, uint64_t address);
bool memory_maps_have_same_code(const struct memory_map *a, const struct memory_map *b);

/*
 * Reads what @region, of @process, has at @address from the file that it maps. A look at the memory
 * itself would change the program's page faults, and would fail once it has ended.
 */
size_t region_read(const struct region *region, pid_t process, uint64_t address, void *data,
		   size_t size);
