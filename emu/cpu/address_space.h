/* A process's mappings and memory, through /proc. Any of this may wait for the program. */
#pragma once

#include <sys/types.h>

#include "emu/cpu/elf_image.h"

/* Of one that is not executable, only the range is filled in. */
struct memory_mapping {
	struct address_range range;
	uint64_t offset;
	ino_t inode;      /* 0 if it maps no file. */
	const char *path; /* Or a name such as "[vdso]", or "". */
	bool is_writable;
	bool is_executable;
	bool is_private;
};

struct address_space {
	pid_t thread;
	int memory; /* -1 until address_space_open_memory(). */
	VEC(struct memory_mapping) mappings;
	struct arena arena; /* Holds the paths, those of earlier listings too. */
};

#define AUTO_ADDRESS_SPACE AUTO(address_space_free)
#define ADDRESS_SPACE_OF(id) ((struct address_space){ .thread = (id), .memory = -1 })

void address_space_free(struct address_space *space);

bool address_space_has_one_thread(const struct address_space *space);
/* Fills space->mappings, in the order of their addresses. */
int address_space_list(struct address_space *space);
/* The same, but it may leave out all that are not a file's code, which is quicker. */
int address_space_list_code(struct address_space *space);
/* NULL if nothing is mapped there. */
const struct memory_mapping *address_space_find(const struct address_space *space,
						uint64_t address);
/* The highest place for @size free bytes below @address, or 0. Above a program lies its heap. */
uint64_t address_space_gap_below(const struct address_space *space, uint64_t address, size_t size);

/* The two functions after it need this, which may be repeated. */
int address_space_open_memory(struct address_space *space);
int address_space_read(const struct address_space *space, uint64_t address, void *data,
		       size_t size);
/* It writes to read-only code too, as a debugger does. The file stays as it is. */
int address_space_write(const struct address_space *space, uint64_t address, const void *data,
			size_t size);
